#include "runtime/files/pieces.h"

namespace tl::files {
namespace {

struct alignas(128) Reader {
  NumberReader numbers;
  /// Padded as a block is.
  std::string text;
  std::optional<RecordReader> records;
  size_t firstLine = 0;
  double wholeOverPart = 1;
};

} // namespace

void forEachPiece(TextInput& input, const Layout& layout, int precision, const Resources& resources,
                  const std::function<void(const Piece&)>& read, const std::function<void(size_t, double)>& add) {
  // Which decimal mark is right depends on all the rows before.
  const size_t slots = input.isLastBlock() || layout.dialect.hasDecimalCommas() ? 1 : slotCount(resources.threads);
  std::vector readers(slots, Reader{layout.numberReader(input.path(), precision)});
  size_t line = 1;
  const auto take = [&](size_t slot) {
    Reader& reader = readers[slot];
    reader.text.clear();
    reader.firstLine = line;
    for (bool inQuotes = false; line == 1 ? !input.block().empty() : input.advance(line);) {
      const std::string_view block = input.block();
      reader.text.reserve(reader.text.size() + block.size() + blockPadding);
      reader.text += block;
      line += countLineEnds(block);
      reader.wholeOverPart = input.wholeOverPart();
      inQuotes = endsInQuotes(block, layout.dialect, inQuotes);
      // A cell that is cut short here is refused as never closed.
      if (!inQuotes || reader.text.size() > input.longestLine)
        break;
    }
    reader.text.append(blockPadding, '\0');
    return line > reader.firstLine;
  };
  const auto work = [&](size_t slot, const AwaitTurn& awaitTurn) {
    Reader& reader = readers[slot];
    const std::string_view text(reader.text.data(), reader.text.size() - blockPadding);
    RecordReader& records = reader.records.emplace(input.path(), text, layout.dialect, reader.firstLine);
    if (reader.firstLine == 1)
      layout.skipToData(records);
    read({records, reader.numbers, slot, awaitTurn});
  };
  workInOrder(resources.threads, slots, {take, work, [&](size_t slot) { add(slot, readers[slot].wholeOverPart); }});
  readers[0].numbers.finish();
}

} // namespace tl::files
