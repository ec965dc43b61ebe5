#include "runtime/results.h"

#include "runtime/fault.h"
#include "runtime/files/sorting.h"
#include "runtime/files/staged_file.h"
#include "runtime/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

namespace tl::runtime {
namespace {

bool isFile(const Sink& sink) {
  return sink.kind == Sink::Kind::TableFile || sink.kind == Sink::Kind::ArrayFile;
}

files::Table emptyTable(Session& session, const Sink& sink) {
  files::Table table{.hasValues = sink.hasValues, .precision = session.manifest.precision};
  for (const bool isSymbol : sink.columnIsSymbol)
    table.columns.push_back({isSymbol ? &session.symbols : nullptr});
  return table;
}

void checkRoomToSort(const Session& session, const Sink& sink, size_t bytes) {
  const storage::Memory& memory = session.memory;
  if (memory.used() + bytes > memory.limit)
    throw Fault(
        fmt::format("error: sorting '{}' needs {} of memory, with {} in use (the limit is {}; --memory sets it)",
                    isFile(sink) ? sink.file.tensorName : sink.name, describeBytes(double(bytes)),
                    describeBytes(double(memory.used())), describeBytes(double(memory.limit))));
}

int64_t cellOf(const Session& session, const files::Column& column, storage::Id id) {
  return column.symbols != nullptr ? int64_t{id} : session.integers.valueOf(id);
}

files::ArrayView viewOf(Session& session, const Sink& sink) {
  files::ArrayView array{.values = session.values[sink.tensor].data,
                         .precision = session.manifest.precision,
                         .labels = emptyTable(session, sink).columns};
  for (size_t axis = 0; axis < sink.ranges.size(); ++axis) {
    const TensorSpec& range = session.manifest.tensors[sink.ranges[axis]];
    if (range.built.empty()) {
      array.shape.push_back(session.slots[secondSlot(sink.ranges[axis])]);
      if (const int64_t first = session.slots[firstSlot(sink.ranges[axis])]; first != 0) {
        array.labels[axis].cells.resize(size_t(array.shape.back()));
        std::iota(array.labels[axis].cells.begin(), array.labels[axis].cells.end(), first);
      }
      continue;
    }
    const storage::Row& keys = session.workers.front().tries[range.built.front()]->root;
    array.shape.push_back(keys.count);
    storage::forEachKey(
        keys, [&](storage::Id id) { array.labels[axis].cells.push_back(cellOf(session, array.labels[axis], id)); });
  }
  return array;
}

/// The rows of a tensor that was left in place.
files::Table listStored(Session& session, const Sink& sink) {
  files::Table table = emptyTable(session, sink);
  table.rowCount = session.tensorUsage[sink.tensor].tuples;
  session.memory.account(table.rowCount * sizeof(int64_t) * (table.columns.size() + 1));
  session.withValues(sink.tensor, [&](const auto* values) { table.values.assign(values, values + table.rowCount); });
  auto column = table.columns.begin();
  size_t run = table.rowCount;
  const auto addColumn = [&](size_t length, const auto& cellAt) {
    column->cells.reserve(table.rowCount);
    for (size_t position = 0; column->cells.size() < table.rowCount;
         position = position + 1 < length ? position + 1 : 0)
      column->cells.insert(column->cells.end(), run, cellAt(position));
    ++column;
  };
  for (const uint32_t mode : table.rowCount > 0 ? sink.ranges : std::vector<uint32_t>()) {
    const TensorSpec& spec = session.manifest.tensors[mode];
    const storage::Trie* trie = spec.built.empty() ? nullptr : session.workers.front().tries[spec.built.front()];
    const auto length = trie != nullptr ? size_t(trie->size) : size_t(session.slots[secondSlot(mode)]);
    run /= length;
    if (trie == nullptr)
      addColumn(length, [&](size_t position) { return session.slots[firstSlot(mode)] + int64_t(position); });
    for (size_t level = 0; trie != nullptr && level < trie->arity; ++level)
      addColumn(length, [&](size_t position) {
        return cellOf(session, *column, trie->sorted[position * (trie->arity + 1) + level]);
      });
  }
  return table;
}

bool isInTrie(const Sink& sink) {
  return sink.kind == Sink::Kind::TableFile && !sink.hasValues && !sink.ranges.empty();
}

files::StoredRelation relationOf(Session& session, const Sink& sink) {
  const TensorSpec& spec = session.manifest.tensors[sink.tensor];
  const uint32_t number = spec.keepsGrown ? spec.grown.front() : spec.built.front();
  const storage::Trie& trie = *session.workers.front().tries[number];
  const auto scan = [&, number](size_t part, size_t parts, const std::function<void(const files::Table&)>& take) {
    constexpr size_t rowsAtOnce = 1024;
    const std::vector<uint32_t>& order = session.manifest.tries[number].order;
    files::Table rows = emptyTable(session, sink);
    files::Column& last = rows.columns[order.back()];
    std::array<storage::Id, storage::largestArity> prefix{};
    std::array<storage::Id, rowsAtOnce> lastIds{};
    const auto addPrefixes = [&](size_t rowCount) {
      rows.rowCount = rowCount;
      for (size_t level = 0; level + 1 < order.size(); ++level)
        rows.columns[order[level]].cells.resize(rowCount, cellOf(session, rows.columns[order[level]], prefix[level]));
    };
    const auto handOver = [&] {
      last.cells.assign(lastIds.data(), lastIds.data() + rows.rowCount);
      if (last.symbols == nullptr)
        for (int64_t& cell : last.cells)
          cell = session.integers.valueOf(storage::Id(cell));
      take(rows);
      for (files::Column& column : rows.columns)
        column.cells.clear();
    };
    const auto addRow = [&](const storage::Row& row) {
      size_t count = rows.rowCount;
      storage::forEachKey(row, [&](storage::Id id) {
        if (count == rowsAtOnce) [[unlikely]] {
          addPrefixes(std::exchange(count, 0));
          handOver();
        }
        lastIds[count++] = id;
      });
      addPrefixes(count);
    };
    if (order.size() == 1 && part == 0)
      addRow(trie.root);
    const size_t keys = order.size() > 1 ? trie.root.count : 0;
    storage::Row spare;
    for (auto position = uint32_t(keys * part / parts); position < keys * (part + 1) / parts; ++position) {
      prefix[0] = trie.root.keys()[position];
      storage::forEachLastRow(trie.root.childAt(position, spare), order.size() - 2, &prefix[1], addRow);
    }
    if (rows.rowCount > 0)
      handOver();
  };
  return {emptyTable(session, sink).columns, trie.size, scan,
          [&](size_t bytes) { checkRoomToSort(session, sink, bytes); }};
}

void checkPrinted(bool succeeded) {
  if (!succeeded)
    throw Fault(fmt::format("error: cannot write to standard output: {}", std::strerror(errno)));
}

} // namespace

void checkFiles(const Session& session, files::OutputFiles& outputs) {
  const InputOptions& inputs = session.options.inputs;
  for (const Source& source : session.manifest.sources)
    if (!source.file.tensorName.empty())
      outputs.protectInput(inputs.pathOf(source.file));
  const std::vector<std::string>& names = session.manifest.inputNames;
  for (const auto& replaced : inputs.files)
    if (std::ranges::find(names, replaced.first) == names.end())
      throw WrongCall(fmt::format("--input: the program reads no '{}' from a file{}{}", replaced.first,
                                  names.empty() ? "" : "; it reads ", fmt::join(names, ", ")));
  std::set<std::filesystem::path> written;
  for (const Sink& sink : session.manifest.sinks)
    if (isFile(sink)) {
      outputs.check(session.options.outputFolder / sink.file.path);
      written.insert(files::resolveTarget(session.options.outputFolder / sink.file.path));
    }
  for (const std::string& path : {session.options.training.logPath, session.options.training.checkpointPath})
    if (!path.empty()) {
      outputs.check(path);
      if (std::error_code ignored;
          !written.insert(files::resolveTarget(path)).second && !std::filesystem::is_other(path, ignored))
        throw WrongCall(fmt::format("'{}' is named twice among --log, --checkpoint and the program's outputs", path));
    }
}

void clearResults(Session& session) {
  for (size_t sink = 0; sink < session.tables.size(); ++sink)
    session.tables[sink] = emptyTable(session, session.manifest.sinks[sink]);
}

files::Table takeRows(Session& session, size_t number) {
  const Sink& sink = session.manifest.sinks[number];
  if (isInTrie(sink))
    return files::tableOf(relationOf(session, sink));
  files::Table table = sink.ranges.empty() ? std::move(session.tables[number]) : listStored(session, sink);
  checkRoomToSort(session, sink, table.rowCount * files::bytesToSortRow);
  return table;
}

void deliverResults(Session& session, files::OutputFiles& outputs) {
  outputs.useThreads(session.threads);
  const auto& sinks = session.manifest.sinks;
  for (size_t number = 0; number < sinks.size(); ++number) {
    const Sink& sink = sinks[number];
    if (isInTrie(sink))
      outputs.add(session.options.outputFolder / sink.file.path, sink.file, relationOf(session, sink));
    else if (sink.kind == Sink::Kind::TableFile)
      outputs.add(session.options.outputFolder / sink.file.path, sink.file, takeRows(session, number));
    else if (sink.kind == Sink::Kind::ArrayFile)
      outputs.add(session.options.outputFolder / sink.file.path, sink.file, viewOf(session, sink));
    else if (sink.kind == Sink::Kind::Query)
      checkRoomToSort(session, sink, session.tables[number].rowCount * files::bytesToSortRow);
  }
  // Before printing, which a reader that has seen enough may cut short.
  outputs.commit();
  const auto print = [](std::string_view text) {
    checkPrinted(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
  };
  for (size_t number = 0; number < sinks.size(); ++number)
    if (sinks[number].kind == Sink::Kind::Query)
      files::printAnswer(sinks[number].name, sinks[number].queryText, std::move(session.tables[number]),
                         session.options.format, print, session.manifest.scalarNames, &session.threads);
  checkPrinted(std::fflush(stdout) == 0);
}

void storeRanks(Session& session, uint32_t number) {
  const Sink& sink = session.manifest.sinks[number];
  const files::Table table = std::exchange(session.tables[number], emptyTable(session, sink));
  const std::span columns(table.columns);
  const auto compareIn = [&](std::span<const files::Column> keys, size_t a, size_t b) {
    for (const files::Column& key : keys)
      if (key.cells[a] != key.cells[b])
        return key.symbols != nullptr
                   ? key.symbols->text(uint32_t(key.cells[a])) <=> key.symbols->text(uint32_t(key.cells[b]))
                   : key.cells[a] <=> key.cells[b];
    return std::strong_ordering::equal;
  };
  const auto keyOf = [&](size_t row) {
    return std::pair(std::isnan(table.values[row]), std::isnan(table.values[row]) ? 0 : table.values[row]);
  };
  std::vector<size_t> rows(table.rowCount);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](size_t a, size_t b) {
    if (const auto group = compareIn(columns.first(sink.groupColumns), a, b); std::is_neq(group))
      return std::is_lt(group);
    return keyOf(a) != keyOf(b) ? keyOf(a) < keyOf(b) : std::is_lt(compareIn(columns.subspan(sink.groupColumns), a, b));
  });
  session.withValues(sink.tensor, [&]<class Real>(Real* values) {
    for (size_t place = 0, first = 0; place < rows.size(); ++place) {
      if (std::is_neq(compareIn(columns.first(sink.groupColumns), rows[first], rows[place])))
        first = place;
      values[columns.back().cells[rows[place]]] = Real(place - first);
    }
  });
}

} // namespace tl::runtime
