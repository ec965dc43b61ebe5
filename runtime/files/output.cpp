#include "runtime/files/output.h"

#include "runtime/files/memory.h"
#include "runtime/files/parallel.h"

#include <algorithm>
#include <utility>

namespace tl::files {
namespace {

constexpr size_t usualCapacity = 1 << 20;
/// A piece that outgrows its buffer has to wait for its turn, so most are well below that.
constexpr size_t usualPieceSize = usualCapacity / 4;

} // namespace

void Output::write(std::string_view bytes) {
  if (bytes.size() < usualCapacity) {
    advanceTo(std::ranges::copy(bytes, room(bytes.size())).out);
    return;
  }
  flush();
  sink(bytes);
}

void Output::writeItems(size_t count, const std::function<void(Output&, size_t, size_t)>& writeSome) {
  if (workerCount(threads) == 1 || rangeCount(threads, count) == 1) {
    writeSome(*this, 0, count);
    return;
  }
  flush();
  struct alignas(128) Writer {
    std::optional<Output> output;
    /// Null once it is the piece's turn.
    const AwaitTurn* awaitTurn = nullptr;
    size_t begin = 0;
    size_t end = 0;
    size_t bytes = 0;
  };
  std::vector<Writer> writers(slotCount(threads));
  for (Writer& writer : writers)
    writer.output.emplace([this, &writer](std::string_view bytes) {
      if (writer.awaitTurn)
        (*writer.awaitTurn)();
      writer.bytes += bytes.size();
      sink(bytes);
    });
  size_t next = 0;
  // One piece says little of the next: `writeSome` may round its range to larger units.
  size_t itemsSeen = 0;
  size_t bytesSeen = 0;
  const auto take = [&](size_t slot) {
    Writer& writer = writers[slot];
    itemsSeen += writer.end - writer.begin;
    bytesSeen += std::exchange(writer.bytes, 0);
    writer.begin = next;
    writer.end = next = std::min(count, next + 1 + (bytesSeen == 0 ? 256 : itemsSeen * usualPieceSize / bytesSeen));
    return writer.begin < count;
  };
  const auto work = [&](size_t slot, const AwaitTurn& awaitTurn) {
    Writer& writer = writers[slot];
    writer.awaitTurn = &awaitTurn;
    writeSome(*writer.output, writer.begin, writer.end);
    writer.awaitTurn = nullptr;
  };
  workInOrder(threads, writers.size(), {take, work, [&](size_t slot) { writers[slot].output->flush(); }});
}

void Output::flush() {
  if (used > 0)
    sink({buffer.get(), used});
  used = 0;
}

void Output::makeRoom(size_t size) {
  flush();
  if (size > capacity) {
    capacity = usualCapacity + size;
    buffer = std::make_unique_for_overwrite<char[]>(capacity);
  }
}

KeyWriter::KeyWriter(const SortedTable& table, const KeyStyle& style) : table(table) {
  const size_t rank = table.columns.size();
  if (rank == 0)
    addMarks(style.before + style.after, Part::Marks, 0);
  else if (!table.columns[0].symbols && !style.before.empty())
    addMarks(style.before, Part::Marks, 0);
  for (size_t axis = 0; axis < rank; ++axis) {
    const Column& column = table.columns[axis];
    const std::string& after = axis + 1 < rank ? style.between : style.after;
    if (!column.symbols) {
      addMarks(after, Part::Integer, axis);
      continue;
    }
    Part& part = parts.emplace_back(Part{Part::Symbol, axis, {spellings.size()}});
    reserveToFill(part.starts, table.symbolsOn[axis].size() + 1);
    size_t longest = 0;
    const std::span symbols(table.symbolsOn[axis]);
    for (size_t place = 0; place < symbols.size(); ++place) {
      constexpr size_t lookAhead = 16;
      __builtin_prefetch(symbols[std::min(place + lookAhead, symbols.size() - 1)].data());
      if (axis == 0)
        spellings += style.before;
      style.spell(spellings, symbols[place]);
      spellings += after;
      longest = std::max(longest, spellings.size() - part.starts.back());
      part.starts.push_back(spellings.size());
    }
    longestKey += longest;
  }
  spellings.append(shortCopy, ' ');
}

void KeyWriter::addMarks(std::string_view marks, Part::Kind kind, size_t axis) {
  parts.push_back({kind, axis, {spellings.size(), spellings.size() + marks.size()}});
  spellings += marks;
  longestKey += longestNumber + marks.size();
}

void writeLines(Output& output, const SortedTable& table, KeyStyle style) {
  if (!table.hasValues)
    style.after += '\n';
  const KeyWriter keys(table, style);
  output.writeItems(table.rowCount, [&](Output& part, size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      keys.write(part, row);
      if (table.hasValues) {
        part.writeReal(table.values[row], table.precision);
        part.write('\n');
      }
    }
  });
}

} // namespace tl::files
