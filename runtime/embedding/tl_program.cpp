// The functions of a built library. The linker exports them under the library's own name.
#include "runtime/embedding/tl_program.h"

#include "runtime/embedding/instance.h"
#include "runtime/processor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

using namespace tl::runtime;

extern "C" {
extern const uint8_t tlManifest[];
extern const uint64_t tlManifestSize;
extern const char tlFeatures[];
void tlMain(Worker*);
}

namespace {

const Manifest& manifest() {
  static const Manifest decoded = decode({tlManifest, tlManifestSize});
  return decoded;
}

/// The library's own header has its precision in `tl_program_real`.
bool isNarrow() {
  return manifest().precision == 32;
}

void require(bool holds, std::string_view name, const char* otherwise) {
  if (!holds)
    throw WrongCall(fmt::format("error: '{}' {}", name, otherwise));
}

class Binding {
public:
  Binding(std::string_view name, const tl_program_tensor& given) : name(name), tensor(given) {
    const auto source = std::ranges::find_if(manifest().sources, [&](const Source& candidate) {
      return candidate.file.tensorName == name && candidate.kind == Source::Kind::ArrayFile;
    });
    isArray = tensor.rank > 0 ? tensor.shape != nullptr : source != manifest().sources.end();
    require(!isArray || tensor.values != nullptr, name, "is given no values");
    require(isArray || tensor.rank == 0 || tensor.count == 0 || tensor.columns != nullptr, name,
            "is given neither a shape nor columns");
    if (isArray)
      shape.assign(tensor.shape, tensor.shape + tensor.rank);
    else if (tensor.count > 0)
      columns.assign(tensor.columns, tensor.columns + tensor.rank);
    for (const tl_program_column& column : columns)
      require((column.integers == nullptr) != (column.symbols == nullptr), name,
              "needs either integers or symbols in each column");
  }

  /// Looks at the caller's memory as it is now.
  Given read() {
    if (isArray)
      return {.name = name, .isArray = true, .shape = shape, .elements = tensor.values};
    Given given{.name = name, .rowCount = tensor.count, .values = tensor.values};
    symbols.assign(columns.size(), {});
    for (size_t axis = 0; axis < columns.size(); ++axis) {
      const char* const* texts = columns[axis].symbols;
      if (texts != nullptr) {
        require(std::count(texts, texts + tensor.count, nullptr) == 0, name, "is given NULL as a symbol");
        symbols[axis].assign(texts, texts + tensor.count);
      }
      given.columns.push_back({columns[axis].integers, symbols[axis]});
    }
    if (const auto* narrow = reinterpret_cast<const float*>(tensor.values); narrow != nullptr && isNarrow()) {
      widened.assign(narrow, narrow + tensor.count);
      given.values = widened.data();
    }
    return given;
  }

  std::string name;

private:
  tl_program_tensor tensor;
  bool isArray = false;
  std::vector<int64_t> shape;
  std::vector<tl_program_column> columns;
  std::vector<std::vector<std::string_view>> symbols;
  std::vector<double> widened;
};

/// A result, and what C needs of it once it has been asked for.
struct Answer {
  tl_program_tensor view() {
    if (!result.rows)
      return {result.shape.size(), result.shape.data(), nullptr,
              std::reduce(result.shape.begin(), result.shape.end(), size_t{1}, std::multiplies()),
              static_cast<const double*>(result.elements.get())};
    const tl::files::SortedTable& rows = *result.rows;
    while (columns.size() < rows.columns.size())
      addColumn(rows.columns[columns.size()], rows.symbolsOn[columns.size()]);
    if (isNarrow() && narrowed.empty())
      narrowed.assign(rows.values.begin(), rows.values.end());
    const auto* values = isNarrow() ? reinterpret_cast<const double*>(narrowed.data()) : rows.values.data();
    return {columns.size(), nullptr, columns.data(), rows.rowCount, rows.hasValues ? values : nullptr};
  }

  void addColumn(const tl::files::Column& column, const std::vector<std::string_view>& symbols) {
    if (column.symbols == nullptr)
      return columns.push_back({column.cells.data(), nullptr});
    const std::vector<std::string>& terminated = texts.emplace_back(symbols.begin(), symbols.end());
    std::vector<const char*>& each = pointers.emplace_back();
    for (const int64_t place : column.cells)
      each.push_back(terminated[size_t(place)].c_str());
    columns.push_back({nullptr, each.data()});
  }

  Result result;
  std::vector<tl_program_column> columns;
  std::vector<std::vector<std::string>> texts;
  std::vector<std::vector<const char*>> pointers;
  std::vector<float> narrowed;
};

Options optionsFrom(const tl_program_options& given) {
  Options options{.threads = std::min(given.threads, 1024U), .memory = given.memory};
  options.inputs.folder = given.input_folder != nullptr ? given.input_folder : "";
  if (given.tolerance > 0)
    options.tolerance = given.tolerance;
  if (given.max_rounds > 0)
    options.maxRounds = given.max_rounds;
  return options;
}

} // namespace

struct tl_program_state {
  template <class Work>
  bool attempt(const Work& work) noexcept {
    try {
      work();
      return true;
    } catch (const std::exception& failure) {
      error = failure.what();
      return false;
    }
  }

  Instance instance;
  std::string lacking = tl::lackOfFeatures(tlFeatures);
  std::vector<Binding> bindings;
  std::vector<Answer> answers;
  std::string error;
};

tl_program_state* tl_program_new(const tl_program_options* options) try {
  return new tl_program_state{{manifest(), tlMain, optionsFrom(options != nullptr ? *options : tl_program_options{})}};
} catch (const std::bad_alloc&) {
  return nullptr;
}

void tl_program_free(tl_program_state* state) {
  delete state;
}

const char* tl_program_error(const tl_program_state* state) {
  return state->error.c_str();
}

bool tl_program_bind(tl_program_state* state, const char* input, const tl_program_tensor* tensor) {
  return state->attempt([&] {
    if (const std::vector<std::string>& names = manifest().inputNames; std::ranges::find(names, input) == names.end())
      throw WrongCall(fmt::format("error: the program has no input '{}'; it has: {}", input, fmt::join(names, ", ")));
    std::erase_if(state->bindings, [&](const Binding& binding) { return binding.name == input; });
    if (tensor != nullptr)
      state->bindings.emplace_back(input, *tensor);
  });
}

bool tl_program_run(tl_program_state* state, uint64_t seed) {
  return state->attempt([&] {
    const std::vector<Answer> inputsMayBeHere = std::exchange(state->answers, {});
    if (!state->lacking.empty())
      throw WrongCall(state->lacking);
    std::vector<Given> inputs;
    for (Binding& binding : state->bindings)
      inputs.push_back(binding.read());
    for (Result& result : state->instance.run({inputs, seed}))
      state->answers.push_back({std::move(result)});
  });
}

bool tl_program_result(tl_program_state* state, const char* result, tl_program_tensor* tensor) {
  return state->attempt([&] {
    const auto answer =
        std::ranges::find_if(state->answers, [&](const Answer& one) { return one.result.name == result; });
    require(answer != state->answers.end(), result, "is no result of the last run");
    *tensor = answer->view();
  });
}
