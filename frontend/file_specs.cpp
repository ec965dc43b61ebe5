#include "frontend/file_specs.h"

#include "frontend/diagnostics.h"
#include "ir/equations/spelling.h"

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Kind;
using files::Format;

/// In lower case, and without `.gz`.
std::string plainName(std::string path) {
  std::ranges::transform(path, path.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (path.ends_with(".gz"))
    path.resize(path.size() - 3);
  return path;
}

Format formatByEnding(const std::string& written) {
  const std::string path = plainName(written);
  for (const auto& [ending, format] : {std::pair{".csv", Format::RowsOrGrid},
                                       {".tsv", Format::RowsOrGrid},
                                       {".txt", Format::Words},
                                       {".npy", Format::Npy},
                                       {".safetensors", Format::Safetensors},
                                       {".mtx", Format::MatrixMarket},
                                       {".tns", Format::Tns}})
    if (path.ends_with(ending))
      return format;
  return Format::Rows;
}

std::vector<std::string> stringsIn(const Expr& list) {
  if (!list.is(Kind::List))
    throw Error(list.span, "expected a list of names").help(R"(write it as ["From", "To"])");
  std::vector<std::string> strings;
  for (const Expr& item : list.operands)
    strings.push_back(stringIn(item));
  return strings;
}

void applyOption(files::FileSpec& spec, const Expr& option, const std::string& reader) {
  if (!option.is(Kind::Option))
    throw Error(option.span, "expected an option, such as header = false");
  const std::string& name = option[0].text;
  const Expr& value = option[1];
  const bool isRows = spec.format == Format::Rows || spec.format == Format::RowsOrGrid;
  if (name == "name") {
    spec.tensorName = stringIn(value);
  } else if (name == "indices") {
    spec.indexNames = stringsIn(value);
  } else if (name == "columns" && (isRows || spec.format == Format::Safetensors)) {
    spec.columns = stringsIn(value);
  } else if (name == "header" && (isRows || spec.format == Format::Grid)) {
    spec.header = truthIn(value);
  } else if (name == "repeats" && (isRows || spec.format == Format::MatrixMarket || spec.format == Format::Tns)) {
    const auto repeats = value.is(Kind::Name) ? ir::repeatsNames.find(value.text) : std::nullopt;
    if (!repeats)
      throw Error(value.span, "'repeats' is add, min or max");
    spec.repeats = *repeats;
  } else {
    throw Error(option[0].span, "'{}' has no option '{}'", reader, name)
        .help("'rows' takes columns, header and repeats; 'grid' takes header");
  }
}

/// `array()` and `rows()`, with any options, stand for a file that the caller supplies.
bool isGiven(const Expr& expr) {
  return expr.is(Kind::Apply) && expr.isRound && (expr.text == "array" || expr.text == "rows") &&
         (expr.operands.empty() || expr[0].is(Kind::Option));
}

/// With the options of `file` from its operand `first` on.
files::FileSpec withOptions(files::FileSpec spec, const Expr& file, size_t first) {
  std::set<std::string> given;
  for (size_t position = first; position < file.operands.size(); ++position) {
    applyOption(spec, file[position], file.text);
    if (!given.insert(file[position][0].text).second)
      throw Error(file[position].span, "'{}' is given twice", file[position][0].text);
  }
  return spec;
}

} // namespace

bool namesFile(const Expr& expr) {
  return expr.is(Kind::String) || isGiven(expr) ||
         (expr.is(Kind::Apply) && expr.isRound && ir::formatNames.find(expr.text) && !expr.operands.empty() &&
          expr[0].is(Kind::String));
}

bool holdsSeveralTensors(const Expr& expr) {
  return namesFile(expr) && fileSpecOf(expr).format == Format::Safetensors;
}

bool namesFormula(const Expr& expr) {
  return expr.is(Kind::String) ? plainName(expr.text).ends_with(".cnf")
                               : namesFile(expr) && (expr.text == "bodies" || expr.text == "heads");
}

files::FileSpec fileSpecOf(const Expr& file) {
  if (isGiven(file))
    return withOptions({.format = file.text == "rows" ? Format::Rows : Format::Npy}, file, 0);
  const Expr& path = file.is(Kind::String) ? file : file[0];
  if (path.text.empty() || path.text.find('\0') != std::string::npos)
    throw Error(path.span, "this cannot be the name of a file");
  if (file.is(Kind::String))
    return {.path = path.text, .format = formatByEnding(path.text)};
  return withOptions({.path = path.text, .format = *ir::formatNames.find(file.text)}, file, 1);
}

void checkRank(Format format, const std::string& tensor, size_t rank, Span span) {
  if (format == Format::Grid && rank > 2)
    throw Error(span, "a grid is a vector or a matrix, but '{}' has {} axes", tensor, rank);
  if (format == Format::MatrixMarket && rank != 1 && rank != 2)
    throw Error(span, "this file holds a matrix or a vector, but '{}' has {}", tensor, counted(rank, "axis", "axes"));
}

std::string stringIn(const Expr& value) {
  if (!value.is(Kind::String))
    throw Error(value.span, "expected a text in double quotes");
  return value.text;
}

bool truthIn(const Expr& value) {
  if (!value.is(Kind::Name) || (value.text != "true" && value.text != "false"))
    throw Error(value.span, "expected true or false");
  return value.text == "true";
}

} // namespace tl::frontend
