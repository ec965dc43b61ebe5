#include "driver/embedding/interface.h"

#include "driver/compile.h"
#include "driver/embedding/sparsity.h"
#include "ir/equations/arrays.h"
#include "ir/equations/print.h"
#include "ir/learning/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tl::driver {
namespace {

using namespace ir;

struct Answer {
  Query query;
  /// Where a file's format has settled it.
  std::optional<bool> isArray;
};

Port portOf(const std::string& name, const Tensor& tensor, bool isArray, std::vector<std::string> indexNames) {
  Port port{name, tensor.isRelation, isArray, std::move(indexNames)};
  for (const Axis& axis : tensor.axes)
    port.axisIsSymbol.push_back(axis.type == Type::Symbol);
  return port;
}

std::optional<TensorId> findInput(const Program& program, const std::string& name) {
  for (const TensorId id : program.ids())
    if (const auto* input = std::get_if<Input>(&program[id].source); input && input->file.tensorName == name)
      return id;
  return std::nullopt;
}

bool startsAtZero(const Program& program, const Axis& axis) {
  const Interval* range = axis.within ? program[*axis.within].interval() : nullptr;
  return range != nullptr && range->begin == integer(0);
}

Query wholeOf(const Program& program, TensorId tensor, const files::FileSpec& file, const Location& location) {
  Exprs indices;
  for (const Axis& axis : program[tensor].axes)
    indices.push_back(variable(Index::fresh(file.indexNames.at(indices.size()), axis.type)));
  const bool isRelation = program[tensor].isRelation;
  return {tensor,  indices, file.tensorName, isRelation, !isRelation && program[tensor].combine == Reducer::Sum,
          location};
}

/// A part of a tensor has the tensor's name, unless another answer has that too.
std::vector<Answer> takeAnswers(Program& program) {
  std::vector<Answer> all;
  for (const Output& output : std::exchange(program.outputs, {})) {
    Answer& answer = all.emplace_back(Answer{wholeOf(program, output.tensor, output.file, output.location)});
    if (output.file.format != files::Format::Safetensors)
      answer.isArray = files::holdsArray(output.file.format);
  }
  for (const Query& query : std::exchange(program.queries, {}))
    all.push_back({query});
  std::vector<Answer> distinct;
  std::map<std::string, size_t> uses;
  for (const Answer& answer : all)
    ++uses[answer.query.name];
  std::set<std::string> names;
  for (Answer& answer : all) {
    Query& query = answer.query;
    const Tensor& tensor = program[query.tensor];
    if (uses[query.name] > 1 && (!arePlainIndices(query.indices) || tensor.isTemporary))
      query.name += print(program, program.access(query.tensor, query.indices)).substr(tensor.name.size());
    const std::string stem = query.name;
    for (size_t nth = 2; tensor.isTemporary && names.contains(query.name); ++nth)
      query.name = fmt::format("{} {}", stem, nth);
    if (names.insert(query.name).second)
      distinct.push_back(std::move(answer));
  }
  return distinct;
}

template <class Names>
void checkResultNames(const std::vector<Answer>& answers, const Names& names) {
  for (const std::string& name : names)
    if (std::ranges::none_of(answers, [&](const Answer& answer) { return answer.query.name == name; }))
      throw UsageError(fmt::format("the program has no result '{}'", name));
}

bool canBeArray(const Program& program, const Query& query) {
  return !query.asFacts && arePlainIndices(query.indices) &&
         std::ranges::all_of(program[query.tensor].axes, [](const Axis& axis) { return axis.type == Type::Integer; });
}

/// An array of the shape that the host has, whose size is checked against the result's.
Expr addWeights(Program& program, const Query& query) {
  const std::vector<Axis> axes = program[query.tensor].axes;
  files::FileSpec file{.format = files::Format::Npy, .tensorName = weightsFor(query.name)};
  file.indexNames.resize(axes.size(), "i");
  const TensorId weights =
      program.add({.name = "Weights", .axes = axes, .source = Input{file}, .location = query.location});
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const Expr size(Node{.op = Op::Size, .type = Type::Integer, .tensor = weights, .integer = int64_t(axis)});
    program[weights].axes[axis].within = program.interval(integer(0), size);
    if (startsAtZero(program, axes[axis]))
      program.checks.push_back({weights,
                                binary(Op::NotEqual, program[*axes[axis].within].interval()->end, size),
                                "this result's gradient has another shape",
                                {},
                                query.location});
  }
  return program.access(weights, query.indices);
}

std::vector<Answer> gradientsOf(Program& program, const std::vector<Answer>& answers, const ResultOptions& options) {
  if (program.training)
    throw UsageError("a gradient cannot pass through training");
  checkResultNames(answers, options.weighed);
  const TensorId total = program.add({.name = "Weighed"});
  for (const Answer& answer : answers) {
    const Query& query = answer.query;
    if (std::ranges::count(options.weighed, query.name) == 0)
      continue;
    if (!canBeArray(program, query))
      throw UsageError(fmt::format("'{}' is no array, so no gradient can start from it", query.name));
    const Expr term = program.access(query.tensor, query.indices) * addWeights(program, query);
    program.equations.push_back({total, {}, substitute(term, freshCopies(term->free)), query.location});
    program[total].location = query.location;
  }
  std::vector<Answer> gradients;
  for (const std::string& name : options.gradients) {
    const std::optional<TensorId> input = findInput(program, name);
    if (!input || program[*input].isRelation)
      throw UsageError(fmt::format("'{}' is no real input, so it has no gradient", name));
    const TensorId gradient = addAlike(program, *input, "GradientOf");
    const Exprs element = program.freshIndices(gradient);
    const Location& location = program[*input].location;
    program.equations.push_back(
        {gradient, element,
         Expr(Node{
             .op = Op::Gradient, .type = Type::Real, .operands = {program.access(*input, element)}, .tensor = total}),
         location});
    gradients.push_back({wholeOf(program, gradient, std::get<Input>(program[*input].source).file, location),
                         program[*input].isArray()});
  }
  return gradients;
}

/// The positions from 0 up to the last at which the tensor is present on that axis.
TensorId addSpan(Program& program, const Query& query, size_t axis) {
  const TensorId end = program.addTemporary(query.tensor, false, {}, Reducer::Max);
  const Exprs element = program.freshIndices(query.tensor);
  const Expr isPresent = present(program.access(query.tensor, element));
  const Expr holds = exists(freeIndices(element) - element[axis]->free, isPresent);
  program.equations.push_back({end, {}, real(0), query.location});
  program.equations.push_back({end, {}, renameBound(holds) * (element[axis] + integer(1)), query.location});
  const TensorId span = program.interval(integer(0), whole(program.access(end, {})));
  const Expr position = substitute(element[axis], freshCopies(element[axis]->free));
  program.checks.push_back(
      {query.tensor,
       renameBound(substitute(holds, {{element[axis]->index(), position}})) *
           negation(program.access(span, {position})),
       fmt::format("axis {} of '{}' holds {{}}, which cannot be a position in an array", axis + 1, query.name),
       {position},
       query.location});
  return span;
}

/// A copy that is present on a whole box, so that it is stored as the host wants it.
TensorId addFilledCopy(Program& program, const Query& query) {
  const TensorId copy = addAlike(program, query.tensor, "Whole");
  program[copy].isTemporary = false;
  const Exprs element = program.freshIndices(copy);
  const Exprs everywhere = program.freshIndices(copy);
  Exprs zero{real(0)};
  Exprs value{program.access(query.tensor, element)};
  for (size_t axis = 0; axis < element.size(); ++axis) {
    std::optional<TensorId>& within = program[copy].axes[axis].within;
    if (!startsAtZero(program, program[copy].axes[axis])) {
      within = addSpan(program, query, axis);
      value.push_back(program.access(*within, {element[axis]}));
    }
    zero.push_back(program.access(*within, {everywhere[axis]}));
  }
  program.equations.push_back({copy, everywhere, multiply(zero), query.location});
  program.equations.push_back({copy, element, multiply(value), query.location});
  return copy;
}

/// An array costs no more than its rows if those leave at most one axis with gaps, and that has a range.
bool suitsArray(const Program& program, const Query& query, const std::vector<bool>& isSparse) {
  const Tensor& tensor = program[query.tensor];
  const auto first = std::ranges::find(isSparse, true);
  if (first == isSparse.end())
    return query.absentIsZero || tensor.rank() > 0;
  return query.absentIsZero && std::ranges::count(isSparse, true) == 1 &&
         startsAtZero(program, tensor.axes[size_t(first - isSparse.begin())]);
}

} // namespace

std::vector<Port> inputsOf(const Program& program) {
  std::vector<Port> ports;
  for (const Tensor& tensor : program.tensors) {
    const auto* input = std::get_if<Input>(&tensor.source);
    if (input == nullptr || std::ranges::count(ports, input->file.tensorName, &Port::name) > 0)
      continue;
    const files::FileSpec& file = input->file;
    const bool hasColumns = !tensor.isArray() && file.columns.size() >= tensor.rank();
    ports.push_back(portOf(file.tensorName, tensor, tensor.isArray(), hasColumns ? file.columns : file.indexNames));
    ports.back().path = file.path;
  }
  return ports;
}

std::string weightsFor(const std::string& result) {
  return "the gradient of " + result;
}

Interface returnResults(frontend::Result& checked, const ResultOptions& options) {
  Program& program = *checked.program;
  std::vector<Answer> answers = takeAnswers(program);
  if (options.gradients.empty()) {
    checkResultNames(answers, options.dense);
    checkResultNames(answers, options.sparse);
  } else {
    answers = gradientsOf(program, answers, options);
  }
  const std::set<TensorId> filled = arraysOf(program);
  const std::vector<std::vector<bool>> sparseAxes = sparseAxesOf(program);
  Interface interface{program.precision};
  for (const auto& [query, isArrayFile] : answers) {
    const bool isDense = options.dense.contains(query.name);
    if (isDense && !canBeArray(program, query))
      throw UsageError(
          fmt::format("'{}' cannot be an array: that takes a whole real tensor with axes of integers", query.name));
    const bool isArray =
        isDense ||
        (!options.sparse.contains(query.name) && canBeArray(program, query) &&
         isArrayFile.value_or(options.prefersArrays || suitsArray(program, query, sparseAxes[size_t(query.tensor)])));
    std::vector<std::string> indexNames = frontend::indexNamesAt(*checked.analysis, query.location);
    for (const Expr& position : indexNames.empty() ? query.indices : Exprs())
      indexNames.push_back(position.is(Op::Index) ? position->index().name : std::to_string(indexNames.size()));
    Port& port = interface.results.emplace_back(portOf(query.name, program[query.tensor], isArray, indexNames));
    port.isRelation = query.asFacts;
    if (!isArray) {
      // An output is listed from where it is stored, which is quicker than a query.
      if (const Tensor& tensor = program[query.tensor];
          tensor.isRelation == query.asFacts && tensor.rank() > 0 && arePlainIndices(query.indices))
        program.outputs.push_back({query.tensor, {.tensorName = query.name, .indexNames = indexNames}, query.location});
      else
        program.queries.push_back(query);
      continue;
    }
    const bool isReady =
        filled.contains(query.tensor) &&
        std::ranges::all_of(program[query.tensor].axes, [&](const Axis& axis) { return startsAtZero(program, axis); });
    program.outputs.push_back({isReady ? query.tensor : addFilledCopy(program, query),
                               {.format = files::Format::Npy, .tensorName = query.name, .indexNames = indexNames},
                               query.location});
  }
  interface.inputs = inputsOf(program);
  return interface;
}

} // namespace tl::driver
