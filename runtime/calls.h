// The functions that generated code calls. Any of them may throw through it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tl::storage {
using Id = uint32_t;
struct Row;
struct Trie;
} // namespace tl::storage

namespace tl::runtime {

struct Worker;

/// Does one of `chunks` parts of a loop nest. Returns its part of the total, if the nest has one.
using Kernel = double (*)(Worker*, uint32_t chunk, uint32_t chunks);
using Routine = void (*)(Worker*);

/// The most columns that a separate fixpoint is for.
inline constexpr size_t longestKey = 4;

/// How `tlRun` may split a kernel, and how it combines the parts' results.
enum class Sharing : uint8_t {
  Never,
  /// A chunk repeats some work, so there is one for each thread.
  Coarse,
  /// Each chunk has its own copy of the slots, and keeps the kernels that it runs to itself.
  Apart,
  /// The same, unless threads would be left idle: then one chunk runs, and they share its kernels.
  ApartIfEven,
  Fine,
  FineMin,
  FineMax,
  FineProduct,
};

using storage::Id;
using storage::Row;
using storage::Trie;

extern "C" {

// Rows. A scratch number names a buffer of the worker, which holds the result until it is used again.
uint32_t tlFind(const Row* row, Id id);
/// A chunk's part of the keys of a row that is not listed, with their count before them.
const Id* tlKeys(Worker* worker, const Row* row, uint32_t scratch, uint32_t chunk, uint32_t chunks);
/// The keys that both rows have, with their count before them.
const Id* tlCommon(Worker* worker, const Row* a, const Row* b, uint32_t scratch);
uint32_t tlCountCommon(const Row* a, const Row* b);
void tlInsert(Worker* worker, Trie* trie, const Id* tuple);
/// Inserts `tuple` with each key of `source` that `known`, if given, lacks as its last id.
void tlInsertAll(Worker* worker, Trie* trie, Id* tuple, const Row* source, const Row* known);
/// The same for all the tuples under `source`, which has so many levels.
void tlInsertBelow(Worker* worker, Trie* trie, Id* tuple, uint32_t levels, const Row* source, const Row* known);
/// As `tlInsertAll`, for many short rows under one prefix. They wait until that changes or the kernel ends.
void tlGather(Worker* worker, Trie* trie, Id* tuple, const Row* source, const Row* known);
void tlEnqueue(Worker* worker, Trie* trie, Id id);
void tlEnqueueAll(Worker* worker, Trie* trie, const Row* source);

// Integers and symbols.
Id tlFindInteger(Worker* worker, int64_t value);
Id tlInternInteger(Worker* worker, int64_t value);
int32_t tlCompareSymbols(Worker* worker, Id a, Id b);
uint64_t tlHashSymbol(Worker* worker, Id symbol);
uint32_t tlMatch(Worker* worker, uint32_t pattern, Id symbol);
/// Bit `k` of `symbolMask` tells a symbol from an integer in `parts[k]`.
Id tlConcatenate(Worker* worker, const int64_t* parts, uint32_t count, uint64_t symbolMask);

// Storage.
void* tlScratch(Worker* worker, uint32_t scratch, uint64_t bytes);
void tlAllocate(Worker* worker, uint32_t tensor, double elements);
void tlFill(Worker* worker, void* first, uint64_t count, double value);
void tlRelease(Worker* worker, uint32_t tensor);
uint32_t tlAdvance(Worker* worker, uint32_t relation);
void tlSeal(Worker* worker, uint32_t relation);
/// `relations` holds each whole relation and then its part.
void tlCloseByKey(Worker* worker, const uint32_t* relations, uint32_t count, Routine fixpoint);

// Control.
/// `work` is about how many nanoseconds it takes, and `parts` how many chunks could have any of it.
double tlRun(Worker* worker, Kernel kernel, uint32_t site, double work, uint64_t parts, uint32_t sharing);
/// The same for a kernel whose chunks may reach the same elements of `tensor`. Each but the first gets a copy of its
/// own, and those are combined in order.
void tlRunOnCopies(Worker* worker, Kernel kernel, uint32_t site, double work, uint32_t tensor, uint32_t sharing);
/// The same for a kernel that fills the trie `fresh`.
void tlRunRule(Worker* worker, Kernel kernel, uint32_t site, uint32_t fresh, double work, uint32_t mostChunks);
void tlRunForKey(Worker* worker, Kernel kernel, uint32_t site, uint32_t fresh);
/// Copies `next` over `tensor`. Bit 0 of the result: it moved beyond the tolerance. Bit 1: it is not finite.
uint32_t tlSettle(Worker* worker, uint32_t tensor, uint32_t next, uint64_t count);
int64_t tlMaxRounds(Worker* worker);
void tlEmit(Worker* worker, uint32_t sink, const int64_t* cells, double value);
void tlRank(Worker* worker, uint32_t sink);
/// Computes that one of the manifest's primitives.
void tlPrimitive(Worker* worker, uint32_t position);
/// A real argument is passed as its bits.
[[noreturn]] void tlFault(Worker* worker, uint32_t message, const int64_t* arguments);

// Training.
void tlBeginTraining(Worker* worker, double epochs, double steps, double batchSize);
/// Fills the batch. False once training is over.
uint32_t tlBeginStep(Worker* worker);
int64_t tlStepsDone(Worker* worker);
/// Whether a score is wanted now.
uint32_t tlEndStep(Worker* worker, double loss);
void tlScore(Worker* worker, double score);
void tlEndTraining(Worker* worker);
}

// clang-format off
#define TL_FOR_EACH_RUNTIME_CALL(X) \
  X(tlInsertBelow) X(tlGather) X(tlEnqueue) X(tlEnqueueAll) X(tlRunRule) X(tlRunForKey) \
  X(tlFind) X(tlKeys) X(tlCommon) X(tlCountCommon) X(tlInsert) X(tlInsertAll) X(tlFindInteger) \
  X(tlInternInteger) X(tlCompareSymbols) X(tlHashSymbol) X(tlMatch) X(tlConcatenate) X(tlScratch) X(tlAllocate) \
  X(tlFill) X(tlRelease) X(tlAdvance) X(tlSeal) X(tlCloseByKey) X(tlRun) X(tlSettle) X(tlMaxRounds) X(tlEmit) \
  X(tlRank) X(tlFault) X(tlBeginTraining) X(tlBeginStep) X(tlStepsDone) X(tlEndStep) X(tlScore) X(tlEndTraining) \
  X(tlPrimitive) X(tlRunOnCopies)
// clang-format on

} // namespace tl::runtime
