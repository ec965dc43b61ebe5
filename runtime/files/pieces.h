// Reading the rows of a table on several threads.
#pragma once

#include "runtime/files/layout.h"
#include "runtime/files/parallel.h"

namespace tl::files {

/// Some whole rows, from the first that holds data.
struct Piece {
  RecordReader& records;
  NumberReader& numbers;
  /// Below `slotCount`. No other piece has it until this one has been added.
  size_t slot;
  const AwaitTurn& awaitTurn;
};

/// Gives `read` each piece, from the input's present block to its end, on any thread. Then `add` gets the pieces in
/// order, while their cells last, with about how many times as long the file is as its part up to their end.
void forEachPiece(
    TextInput& input, const Layout& layout, int precision, const Resources& resources,
    const std::function<void(const Piece&)>& read,
    const std::function<void(size_t slot, double wholeOverPart)>& add = [](size_t, double) {});

} // namespace tl::files
