#include "runtime/inputs.h"

#include "runtime/fault.h"
#include "runtime/files/memory.h"
#include "runtime/relations.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tl::runtime {
namespace {

using storage::Id;

Id idOf(Session& session, bool isSymbol, int64_t cell) {
  return isSymbol ? Id(cell) : session.integers.intern(cell);
}

std::vector<files::Column> columnsFor(Session& session, const TensorSpec& tensor) {
  std::vector<files::Column> columns;
  for (const bool isSymbol : tensor.axisIsSymbol)
    columns.push_back({isSymbol ? &session.symbols : nullptr});
  return columns;
}

files::Resources resourcesOf(Session& session) {
  return {&session.threads, session.memory.limit - std::min(session.memory.limit, session.memory.used())};
}

/// Turns a table's rows into tuples of ids as they come. In a numbered relation each is followed by its row, by which
/// its value is found.
class Gatherer {
public:
  Gatherer(Session& session, const Source& source)
      : session(session), source(source), axisIsSymbol(session.manifest.tensors[source.relation].axisIsSymbol),
        arity(std::max<size_t>(axisIsSymbol.size(), 1)),
        tuples(session.workers.front().pool, 0,
               arity + isNumbered(session.manifest, session.manifest.tensors[source.relation])) {
    for (size_t axis = 0; axis < axisIsSymbol.size(); ++axis)
      session.slots[source.sizeSlots + axis] = 1;
  }

  /// `cellAt(row, axis)` gives an integer or a symbol's id.
  template <class Cells>
  void add(size_t rowCount, double wholeOverPart, const Cells& cellAt) {
    const size_t first = tuples.count;
    if (first + rowCount > capacity)
      grow(wholeOverPart > 1 ? files::expectedCapacity(first + rowCount, wholeOverPart) : first + rowCount);
    tuples.count += rowCount;
    for (size_t tuple = first; tuples.width > axisIsSymbol.size() && tuple < tuples.count; ++tuple) {
      tuples[tuple][0] = 0;
      tuples[tuple][tuples.width - 1] = tuples.width > arity ? Id(tuple) : 0;
    }
    for (size_t axis = 0; axis < axisIsSymbol.size(); ++axis) {
      const bool isSymbol = axisIsSymbol[axis];
      Id greatest = 0;
      for (size_t row = 0; row < rowCount; ++row)
        greatest = std::max(greatest, tuples[first + row][axis] = idOf(session, isSymbol, cellAt(row, axis)));
      int64_t& size = session.slots[source.sizeSlots + axis];
      size = std::max(size, int64_t{greatest} + 1);
    }
  }

  void add(const files::Table& rows, double wholeOverPart) {
    add(rows.rowCount, wholeOverPart, [&](size_t row, size_t axis) { return rows.columns[axis].cells[row]; });
  }

  void store(const std::vector<double>& numbers) {
    buildRelation(session, source.relation, std::move(tuples), [&](const storage::Tuples& sorted) {
      if (source.values == none)
        return;
      session.allocate(source.values, double(sorted.count));
      session.withValues(source.values, [&]<class Real>(Real* values) {
        for (size_t position = 0; position < sorted.count; ++position)
          values[position] = Real(numbers[sorted[position][arity]]);
      });
    });
  }

  /// Adds the last rows, and frees them before the tries need the memory.
  void store(files::Table rest) {
    add(rest, 1);
    rest.columns.clear();
    store(rest.values);
  }

private:
  void grow(size_t count) {
    storage::Tuples larger(session.workers.front().pool, capacity = count, tuples.width);
    std::copy(tuples[0], tuples[tuples.count], larger[0]);
    larger.count = tuples.count;
    tuples = std::move(larger);
  }

  Session& session;
  const Source& source;
  const std::vector<bool>& axisIsSymbol;
  const size_t arity;
  storage::Tuples tuples;
  size_t capacity = 0;
};

void loadTable(Session& session, const Source& source) {
  files::Table table{.columns = columnsFor(session, session.manifest.tensors[source.relation]),
                     .hasValues = source.values != none,
                     .precision = session.manifest.precision};
  Gatherer gatherer(session, source);
  const size_t symbolBytes = session.symbols.bytes();
  files::readTable(session.options.inputs.pathOf(source.file), source.file, table, resourcesOf(session),
                   [&](const files::Table& rows, double wholeOverPart) { gatherer.add(rows, wholeOverPart); });
  session.memory.account(session.symbols.bytes() - symbolBytes);
  gatherer.store(std::move(table));
}

/// Puts the slices of one axis in the order of their labels' ids, which is that of a numbered relation.
void sortByLabel(Session& session, std::byte* data, const std::vector<int64_t>& shape, size_t axis,
                 const files::Column& labels) {
  std::vector<std::pair<Id, size_t>> order;
  for (const int64_t label : labels.cells)
    order.emplace_back(idOf(session, labels.symbols != nullptr, label), order.size());
  if (std::ranges::is_sorted(order))
    return;
  std::ranges::sort(order);
  const auto lengths = std::span(shape);
  const auto product = [](auto factors) {
    return size_t(std::reduce(factors.begin(), factors.end(), int64_t{1}, std::multiplies()));
  };
  const size_t slice = product(lengths.subspan(axis + 1)) * session.realBytes();
  for (size_t block = 0; block < product(lengths.first(axis)); ++block, data += slice * order.size()) {
    const std::vector<std::byte> old(data, data + slice * order.size());
    for (size_t position = 0; position < order.size(); ++position)
      std::copy_n(old.data() + order[position].second * slice, slice, data + position * slice);
  }
}

void loadArray(Session& session, const Source& source) {
  std::vector<files::Column> labels = columnsFor(session, session.manifest.tensors[source.values]);
  std::vector<int64_t> shape;
  files::readArray(
      session.options.inputs.pathOf(source.file), source.file, session.manifest.precision, labels,
      [&](const std::vector<int64_t>& lengths) {
        shape = lengths;
        return session.allocate(source.values,
                                std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()));
      },
      resourcesOf(session));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    session.slots[source.sizeSlots + axis] = shape[axis];
    auto* data = static_cast<std::byte*>(session.values[source.values].data);
    const auto isPosition = [&](int64_t label) { return label >= 0 && label < shape[axis]; };
    if (!source.axisIsLabelled[axis] && !std::ranges::all_of(labels[axis].cells, isPosition))
      throw Fault(fmt::format("{}: error: axis {} of '{}' runs from 0 here, but has other labels in '{}'; to read it "
                              "by them, write its index as 'i: int' and do no arithmetic on it",
                              source.place, axis + 1, source.file.tensorName, source.file.path));
    sortByLabel(session, data, shape, axis, labels[axis]);
  }
}

} // namespace

void storeRows(Session& session, const Source& source, files::Table table) {
  Gatherer(session, source).store(std::move(table));
}

void loadSource(Session& session, const Source& source) {
  session.currentTensor = source.values != none ? source.values : source.relation;
  session.currentPlace = &source.place;
  if (const std::string& name = source.file.tensorName;
      !name.empty() && source.file.path.empty() && !session.options.inputs.files.contains(name))
    throw Fault(fmt::format("{}: error: the input '{}' is not given{}", source.place, name,
                            session.host != nullptr ? "" : "; name its file with --input " + name + "=FILE"));
  switch (source.kind) {
  case Source::Kind::TableFile: return loadTable(session, source);
  case Source::Kind::ArrayFile: return loadArray(session, source);
  case Source::Kind::InlineTable: {
    const size_t rank = session.manifest.tensors[source.relation].axisIsSymbol.size();
    Gatherer gatherer(session, source);
    gatherer.add(source.rowCount, 1, [&](size_t row, size_t axis) { return source.cells[row * rank + axis]; });
    return gatherer.store(source.numbers);
  }
  case Source::Kind::InlineArray:
    session.allocate(source.values, double(source.numbers.size()));
    session.withValues(source.values, [&](auto* values) { std::ranges::copy(source.numbers, values); });
  }
}

void loadInputs(Session& session) {
  for (const Source& source : session.manifest.sources)
    loadSource(session, source);
}

} // namespace tl::runtime
