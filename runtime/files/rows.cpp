// Tables with a row for each element.
#include "runtime/fault.h"
#include "runtime/files/formats.h"
#include "runtime/files/header.h"
#include "runtime/files/packed_relation.h"
#include "runtime/files/pieces.h"
#include "runtime/files/sampling.h"
#include "runtime/files/symbol_table.h"
#include "runtime/files/table_builder.h"

#include <algorithm>

namespace tl::files {
namespace {

/// The row of a relation with no indices that holds, as Soufflé writes it.
constexpr std::string_view emptyTuple = "()";

/// A reader would drop such rows, unless a true header comes first.
bool dataCouldPassForHeader(const SortedTable& table, const std::vector<std::string>& names) {
  std::vector<SampledRow> rows(std::min(table.rowCount, sampledRowCount));
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t axis = 0; axis < table.columns.size(); ++axis) {
      const int64_t cell = table.columns[axis].cells[row];
      rows[row].cells.push_back(table.columns[axis].symbols ? concat(table.symbolsOn[axis][size_t(cell)])
                                                            : concat(cell));
    }
    char digits[longestNumber];
    if (table.hasValues)
      rows[row].cells.emplace_back(digits, formatReal(digits, table.values[row], table.precision));
  }
  return findHeader(rows, names, false).has_value();
}

/// Writes the header, if there is to be one, and says how the rows are spelled.
KeyStyle startRows(Output& output, const std::string& path, const FileSpec& spec, const SortedTable& sorted) {
  const Dialect dialect = Dialect::of(path);
  const std::vector<std::string> names = columnNames(path, spec, sorted.columns.size(), sorted.hasValues);
  if (picksByNumber(path, spec))
    fail({path}, "`columns` picks by position only in reading; give names here, or leave it out");
  const bool headed =
      spec.header.value_or(dialect.separator == ',' || !spec.columns.empty() || dataCouldPassForHeader(sorted, names));
  for (size_t i = 0; headed && i < names.size(); ++i) {
    std::string cell;
    dialect.appendCell(cell, names[i]);
    output.write(cell + (i + 1 < names.size() ? dialect.separator : '\n'));
  }
  KeyStyle style{.between = std::string(1, dialect.separator),
                 .spell = [dialect](std::string& out, std::string_view symbol) { dialect.appendCell(out, symbol); }};
  if (names.empty())
    style.before = emptyTuple;
  else if (sorted.hasValues && !sorted.columns.empty())
    style.after = style.between;
  return style;
}

/// A spreadsheet's row of totals would be read as one more element, and count everything twice.
[[gnu::noinline]] void refuseIfTotals(std::string_view path, const RecordReader& records, size_t emptyColumn) {
  const std::string label = asciiLowerCase(records.cells()[0].substr(0, 12));
  if (!records.hasQuotes() && (label == "total" || label == "totals" || label == "grand total"))
    fail({path, records.line()}, "column ", emptyColumn + 1, " is empty, so this looks like a row of totals; ",
         "remove it, or write \"\" for the empty symbol");
}

/// The rows of one piece, until it is their turn to join the table. New symbols get their ids only then, in the
/// file's order.
class alignas(128) Batch {
public:
  explicit Batch(SymbolTable* symbols) : symbols(symbols) {}

  void read(std::string_view path, const Layout& layout, std::span<const CellKind> kinds, const Piece& piece) {
    keys.clear();
    integers.clear();
    values.clear();
    lines.clear();
    RecordReader& records = piece.records;
    while (records.next()) {
      layout.checkWidth(path, records);
      lines.push_back(records.line());
      const std::string_view* cells = records.cells().data();
      const size_t* picks = layout.picks.data();
      for (const CellKind kind : kinds) {
        const size_t pick = *picks++;
        if (kind == CellKind::Symbol) {
          if (cells[pick].empty() && layout.dialect.forSpreadsheets) [[unlikely]]
            refuseIfTotals(path, records, pick);
          keys.emplace_back(cells[pick]);
        } else if (kind == CellKind::Integer) {
          integers.push_back(piece.numbers.integer({cells[pick], records.line(), pick}));
        } else {
          values.push_back(piece.numbers.real({cells[pick], records.line(), pick}));
        }
      }
      if (kinds.empty() && cells[0] != emptyTuple)
        piece.numbers.refuse({cells[0], records.line(), 0},
                             "is not `()`, the only row that a relation with no indices has");
    }
    ids.resize(keys.size());
    if (symbols)
      symbols->lookUp(keys, ids.data());
  }

  void addTo(Table& table, TableBuilder& builder, double wholeOverPart) {
    if (lines.empty())
      return;
    builder.makeRoom(lines.size(), wholeOverPart);
    if (symbols)
      symbols->internRest(keys, ids.data());
    size_t symbolAxis = 0;
    size_t integerAxis = 0;
    for (Column& column : table.columns) {
      if (column.symbols)
        appendColumn(column, ids, symbolAxis++);
      else
        appendColumn(column, integers, integerAxis++);
    }
    table.values.insert(table.values.end(), values.begin(), values.end());
    for (size_t row = 0; row < values.size(); ++row)
      builder.noteLine(table.rowCount + row, lines[row]);
    table.rowCount += lines.size();
  }

private:
  template <class Cell>
  void appendColumn(Column& column, const std::vector<Cell>& cells, size_t axis) const {
    const size_t rows = lines.size();
    const size_t width = cells.size() / rows;
    column.cells.resize(column.cells.size() + rows);
    int64_t* out = column.cells.data() + column.cells.size() - rows;
    for (size_t row = 0; row < rows; ++row)
      out[row] = cells[row * width + axis];
  }

  SymbolTable* symbols;
  // Each holds row after row.
  std::vector<SymbolTable::Key> keys;
  std::vector<uint32_t> ids;
  std::vector<int64_t> integers;
  std::vector<double> values;
  std::vector<size_t> lines;
};

} // namespace

void readRows(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources,
              const TakeRows& takeRows) {
  const size_t rank = table.columns.size();
  std::vector<CellKind> kinds;
  for (const Column& column : table.columns)
    kinds.push_back(column.symbols ? CellKind::Symbol : CellKind::Integer);
  if (table.hasValues)
    kinds.push_back(CellKind::Real);

  TextInput input(path, resources);
  const Layout layout = layoutOfRows(input, spec, columnNames(path, spec, rank, table.hasValues), kinds);
  TableBuilder builder(input, spec, table, resources);
  std::vector<Batch> batches(slotCount(resources.threads), Batch(symbolsOf(table)));
  const auto read = [&](const Piece& piece) { batches[piece.slot].read(path, layout, kinds, piece); };
  forEachPiece(input, layout, table.precision, resources, read, [&](size_t slot, double wholeOverPart) {
    const bool handsOver = takeRows && !table.hasValues;
    batches[slot].addTo(table, builder, handsOver ? 1 : wholeOverPart);
    if (handsOver) {
      takeRows(table, wholeOverPart);
      table.rowCount = 0;
      for (Column& column : table.columns)
        column.cells.clear();
    }
  });
  builder.settleRepeats();
}

Survey surveyRows(const std::string& path, const FileSpec& spec, size_t rank, bool hasValues) {
  std::vector kinds(rank, CellKind::Symbol);
  if (hasValues)
    kinds.push_back(CellKind::Real);
  const Layout layout = layoutOfRows(headOf(path), spec, columnNames(path, spec, rank, hasValues), kinds);
  return surveyParts(path, rank, Boundary::Line, [&](std::string_view part, bool first, Tally& tally) {
    try {
      RecordReader records(path, part, layout.dialect);
      if (first)
        layout.skipToData(records);
      while (records.next()) {
        layout.checkWidth(path, records);
        tally.countRow();
        for (size_t axis = 0; axis < rank; ++axis)
          tally.countValue(axis, records.cells()[layout.picks[axis]]);
      }
    } catch (const Fault&) {
      // A part may start or end inside quotes.
      if (first && part.find('"') == std::string_view::npos)
        throw;
    }
  });
}

void writeRows(Output& output, const std::string& path, const FileSpec& spec, Table table) {
  const SortedTable sorted(std::move(table), output.threads);
  writeLines(output, sorted, startRows(output, path, spec, sorted));
}

void writeStoredRows(Output& output, const std::string& path, const FileSpec& spec, const StoredRelation& relation) {
  constexpr size_t fewestToPack = 1 << 12;
  const std::optional packed =
      relation.rowCount < fewestToPack ? std::nullopt : PackedRelation::of(relation, output.threads);
  if (!packed)
    return writeRows(output, path, spec, tableOf(relation));
  KeyStyle style = startRows(output, path, spec, packed->head);
  style.after += '\n';
  const KeyWriter keys(packed->head, style);
  output.writeItems(relation.rowCount, [&](Output& part, size_t begin, size_t end) {
    // Even one thread takes only a few buckets at a time.
    for (; begin < end; begin += 4 * fewestToPack) {
      const Table rows = packed->rowsAt(begin, std::min(end, begin + 4 * fewestToPack));
      for (size_t row = 0; row < rows.rowCount; ++row)
        keys.write(part, rows, row);
    }
  });
}

} // namespace tl::files
