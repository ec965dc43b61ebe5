// What the runtime must know of a compiled program. Tensors, tries and the rest are named by their positions here.
#pragma once

#include "runtime/files/file_spec.h"
#include "runtime/horn/operator.h"

#include <cstdint>
#include <span>

namespace tl::runtime {

inline constexpr uint32_t none = UINT32_MAX;

// Generated code and the runtime share an array of 64-bit slots. Those after the tensors' are the compiler's to assign.
inline constexpr uint32_t seedSlot = 0;
/// Holds a real tensor's address, or an interval's first value.
constexpr uint32_t firstSlot(uint32_t tensor) {
  return 1 + 2 * tensor;
}
/// Holds an interval's length.
constexpr uint32_t secondSlot(uint32_t tensor) {
  return 2 + 2 * tensor;
}

struct TrieSpec {
  /// The relation's axis at each level.
  std::vector<uint32_t> order;
  /// A bit for each level at which keys are looked up.
  uint64_t probedDepths = 0;
  /// Sorted, with a position for each tuple.
  bool isNumbered = false;
  /// Whether each thread has its own.
  bool isPrivate = false;
};

struct TensorSpec {
  std::string name;
  /// `file:line:column`.
  std::string place;
  std::vector<bool> axisIsSymbol;

  // A relation's tries.
  /// Where rules put the tuples that they find.
  uint32_t fresh = none;
  /// All that is known so far, and what the last round added. The first of each is in the order of `fresh`.
  std::vector<uint32_t> grown, deltas;
  /// Built when the relation is complete. If any is numbered, the first is, in the order of the axes.
  std::vector<uint32_t> built;
  /// Whether `grown` is read after that.
  bool keepsGrown = false;
};

struct Source {
  enum class Kind : uint8_t { TableFile, ArrayFile, InlineTable, InlineArray };
  Kind kind = Kind::TableFile;
  /// Where a table's tuples go, and where the values go. Either may be `none`.
  uint32_t relation = none, values = none;
  files::FileSpec file;
  std::string place;
  /// An array's lengths go in the slots from here; for a table, one more than the greatest id on each axis.
  uint32_t sizeSlots = none;
  /// For each axis of an array, whether its positions follow the ids of its labels.
  std::vector<bool> axisIsLabelled;
  /// Integers and the ids of symbols, row after row.
  std::vector<int64_t> cells;
  std::vector<double> numbers;
  uint64_t rowCount = 0;
};

/// Rows that generated code gathers, or an array that it leaves in place.
struct Sink {
  enum class Kind : uint8_t { Query, TableFile, ArrayFile, Ranking };
  Kind kind = Kind::Query;
  std::string name, queryText;
  std::vector<bool> columnIsSymbol;
  bool hasValues = false;
  files::FileSpec file;
  uint32_t tensor = none;
  /// For values that are left in place, their modes: intervals and numbered relations, unary for an array.
  std::vector<uint32_t> ranges;
  /// A ranking's columns are this many that name the group, those that break ties, and the element's offset.
  uint32_t groupColumns = 0;
};

/// A tensor that the runtime computes. The relations that it reads are numbered, and its real operands are laid out as
/// its result is.
struct PrimitiveCall {
  Operator kind{};
  uint32_t result = none;
  std::vector<uint32_t> operands;
  /// For each axis of a real result, an interval or a unary relation.
  std::vector<uint32_t> ranges;
  uint32_t steps = none;
  bool hasPaperConstants = false;
};

struct Message {
  /// With `{}` for each argument.
  std::string text;
  /// A letter for each argument: `i` for an integer, `s` for a symbol, `r` for a real.
  std::string kinds;
};

/// A kernel, for `--profile` and for running out of memory.
struct Site {
  uint32_t tensor = none;
  std::string place;
};

struct TrainingSpec {
  std::string place, lossName;
  bool hasEpochs = false, hasSteps = false, isScored = false;
  uint32_t examples = none, batch = none;
  std::vector<uint32_t> state;
  std::vector<bool> isParameter;
  uint64_t fingerprint = 0;
};

struct Manifest {
  int precision = 64;
  uint32_t slotCount = 0;
  uint32_t scratchCount = 0;
  /// These get the first ids.
  std::vector<std::string> symbols;
  std::vector<std::string> scalarNames;
  std::vector<std::string> patterns;
  std::vector<TensorSpec> tensors;
  std::vector<TrieSpec> tries;
  /// All that the program declares; `sources` lacks those that no result needs.
  std::vector<std::string> inputNames;
  std::vector<Source> sources;
  std::vector<Sink> sinks;
  std::vector<PrimitiveCall> primitives;
  std::vector<Message> messages;
  std::vector<Site> sites;
  TrainingSpec training;
};

std::vector<uint8_t> encode(const Manifest& manifest);
Manifest decode(std::span<const uint8_t> bytes);

} // namespace tl::runtime
