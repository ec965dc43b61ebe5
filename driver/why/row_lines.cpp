#include "driver/why/row_lines.h"

#include "runtime/files/composed.h"
#include "runtime/files/header.h"
#include "runtime/files/pieces.h"

#include <unordered_map>

namespace tl::driver {
namespace {

using files::CellKind;

/// A row's key is its cells, one after another.
void append(std::string& key, int64_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append(std::string& key, std::string_view symbol) {
  append(key, std::ssize(symbol));
  key += symbol;
}

std::string keyOf(const ir::Expr& fact) {
  std::string key;
  for (const ir::Expr& position : fact->operands)
    position.is(ir::Op::Symbol) ? append(key, position->text) : append(key, position->integer);
  return key;
}

} // namespace

std::vector<size_t> linesOfRows(const std::filesystem::path& path, const ir::Tensor& relation, const ir::Exprs& facts) {
  const files::FileSpec& spec = std::get<ir::Input>(relation.source).file;
  if (std::error_code ignored; spec.format != files::Format::Rows || !std::filesystem::is_regular_file(path, ignored))
    return std::vector<size_t>(facts.size());
  std::unordered_map<std::string, size_t> lineOf;
  for (const ir::Expr& fact : facts)
    lineOf[keyOf(fact)] = 0;
  std::vector<CellKind> kinds;
  for (const ir::Axis& axis : relation.axes)
    kinds.push_back(axis.type == ir::Type::Symbol ? CellKind::Symbol : CellKind::Integer);

  files::TextInput input(path.string());
  const files::Layout layout =
      files::layoutOfRows(input, spec, files::columnNames(input.path(), spec, kinds.size(), false), kinds);
  size_t missing = lineOf.size();
  std::string key;
  files::forEachPiece(input, layout, 64, {}, [&](const files::Piece& piece) {
    for (files::RecordReader& records = piece.records; missing > 0 && records.next();) {
      layout.checkWidth(input.path(), records);
      key.clear();
      for (size_t axis = 0; axis < kinds.size(); ++axis) {
        const files::Cell cell{records.cells()[layout.picks[axis]], records.line(), layout.picks[axis]};
        kinds[axis] == CellKind::Symbol ? append(key, files::composed(cell.text))
                                        : append(key, piece.numbers.integer(cell));
      }
      if (const auto found = lineOf.find(key); found != lineOf.end() && found->second == 0) {
        found->second = records.line();
        --missing;
      }
    }
  });
  std::vector<size_t> lines;
  for (const ir::Expr& fact : facts)
    lines.push_back(lineOf[keyOf(fact)]);
  return lines;
}

} // namespace tl::driver
