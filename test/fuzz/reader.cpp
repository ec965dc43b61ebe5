// A reader must refuse its input with a `Fault`, or give a tensor that can be written and read back the same.
// The first three bytes choose the tensor's shape, the options and the file's name; the rest are the file.
#include "runtime/fault.h"
#include "runtime/files/files.h"
#include "runtime/files/reshaping.h"
#include "test/fuzz/scratch_folder.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

extern const char* fuzzedFormat;

namespace tl::files {
namespace {

/// Takes choices out of a byte, as the digits of a number.
struct Choices {
  unsigned rest;

  unsigned among(unsigned count) { return std::exchange(rest, rest / count) % count; }

  template <class T>
  T of(std::initializer_list<T> options) {
    return options.begin()[among(unsigned(options.size()))];
  }
};

Table chooseTable(Choices choices, SymbolTable& symbols) {
  Table table;
  table.columns.resize(choices.among(4));
  table.hasValues = choices.among(2);
  table.precision = choices.of({64, 32});
  for (Column& column : table.columns)
    column.symbols = choices.among(2) ? &symbols : nullptr;
  return table;
}

FileSpec chooseOptions(Choices choices) {
  FileSpec spec{.tensorName = "Cost", .indexNames = {"from", "to", "x"}};
  spec.header = choices.of<std::optional<bool>>({std::nullopt, true, false});
  spec.repeats = choices.of({Repeats::Refuse, Repeats::Add, Repeats::Min, Repeats::Max});
  spec.columns = choices.of<std::vector<std::string>>({{}, {"1"}, {"3", "1"}, {"to", "x"}});
  return spec;
}

void chooseFile(Choices choices, FileSpec& spec) {
  const std::string format = fuzzedFormat;
  const bool table = format == "rows" || format == "grid";
  spec.path = "f." + (table ? choices.of<std::string>({"csv", "tsv", "facts"}) : format) + choices.of({"", ".gz"});
  spec.format = format == "rows"   ? Format::Rows
                : format == "grid" ? choices.of({Format::Grid, Format::RowsOrGrid})
                : format == "text" ? choices.of({Format::Words, Format::Chars})
                : format == "npy"  ? Format::Npy
                : format == "mtx"  ? Format::MatrixMarket
                : format == "tns"  ? Format::Tns
                : format == "cnf"  ? choices.of({Format::Bodies, Format::Heads})
                                   : Format::Safetensors;
}

Table load(const std::filesystem::path& path, const FileSpec& spec, Table table) {
  if (!holdsArray(spec.format) || (!spec.columns.empty() && spec.format == Format::Safetensors)) {
    readTable(path, spec, table);
    return table;
  }
  ArrayView array{.precision = table.precision, .labels = table.columns};
  std::vector<char> memory;
  readArray(path, spec, array.precision, array.labels, [&](const std::vector<int64_t>& shape) {
    array.shape = shape;
    memory.resize(array.elementCount() * size_t(array.precision / 8));
    array.values = memory.data();
    return memory.data();
  });
  return tableOf(array);
}

std::string printed(const Table& table) {
  std::string text;
  for (const AnswerFormat format : {AnswerFormat::Text, AnswerFormat::Json})
    printAnswer("T", "T?", table, format, [&](std::string_view piece) { text += piece; });
  return text;
}

void check(std::string_view input) {
  const InScratchFolder inside;
  SymbolTable symbols;
  const Table empty = chooseTable({uint8_t(input[0])}, symbols);
  FileSpec spec = chooseOptions({uint8_t(input[1])});
  chooseFile({uint8_t(input[2])}, spec);
  const std::filesystem::path path = spec.path;
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << input.substr(3);

  survey(path, spec, empty.columns.size(), empty.hasValues);
  Table table;
  try {
    table = load(path, spec, empty);
  } catch (const Fault&) {
    return;
  }
  spec.columns = {};
  spec.header = {};
  if (spec.format == Format::RowsOrGrid)
    spec.format = Format::Grid;
  if ((holdsArray(spec.format) && !table.hasValues) || spec.format == Format::Bodies || spec.format == Format::Heads)
    return;
  OutputFiles outputs;
  outputs.add(path, spec, table);
  outputs.commit();
  const std::string before = printed(table);
  const std::string after = printed(load(path, spec, empty));
  if (before != after) {
    std::fprintf(stderr, "read:\n%s\nread back:\n%s\n", before.c_str(), after.c_str());
    std::abort();
  }
}

} // namespace
} // namespace tl::files

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size >= 3)
    tl::files::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
