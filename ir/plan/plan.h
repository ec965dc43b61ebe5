// The plan: the second level of the IR. Statements say in which order kernels run and storage is made, and a kernel is
// a nest of loops with an action inside. `checkPlan` states the invariant.
//
// Expressions in a kernel are those of the equations, with these changes:
// - An `Access` to a relation asks whether a trie has a tuple that starts with its operands, which are in the trie's
//   order. Its `integer` is a position in `Plan::tries`.
// - An `Access` to reals is 0 outside the tensor's modes. Its `integer` has a bit for each mode that it may leave.
// - A `Reduce` or an `Exists` stands for the nest `integer` of its kernel, and its operands only list the indices that
//   it uses. With nothing to reduce, the result is the reducer's identity.
// - A product of reals is 0 unless the conditions among its factors hold.
#pragma once

#include "ir/layout/layout.h"
#include "runtime/calls.h"
#include "runtime/manifest.h"

#include <utility>

namespace tl::plan {

using namespace ir; // NOLINT(google-build-using-namespace): a plan is written in the terms of the equations.

/// How many iterations of a loop are done at once: `copies` registers of `lanes` each.
struct Tile {
  unsigned copies = 1;
  unsigned lanes = 1;

  unsigned width() const { return copies * lanes; }
};

/// The first `lines` of the cache from the start of a slice.
struct Prefetch {
  Expr slice;
  unsigned lines = 1;
};

struct Step {
  enum class Kind : uint8_t {
    /// `index` runs from the greatest of `lower` to the least of `upper`. A bound that differs within a tile is
    /// taken at its widest.
    Count,
    /// The operands of `atoms[0]` run through a numbered trie's tuples, under the first `given`, which it has.
    Rows,
    /// `index`, the last operand of each of one or two `atoms`, runs through the values that they share.
    Scan,
    /// Like `Scan`, but only counts them, as a weight on the nest's value.
    Tally,
    Let,
    Test,
    /// Copies `expr` for all values of the loops in `box`, in rows of `size` along the last. Later steps read the copy.
    Pack,
    /// Runs through the range of a loop in blocks of whole tiles, at most `size` long, which `index` names. If `expr`
    /// is a reduction, the loop is one of its own, and the action waits for the last block.
    Block,
    /// Goes on if `expr`, an integer or an atom of a numbered trie, is `within` the block.
    Within,
  };
  Kind kind = Kind::Test;
  Index index;
  Exprs lower, upper;
  Exprs atoms;
  Expr expr;
  Tile tile;
  /// A guess, for each time that the step is reached.
  double iterations = 1;
  /// Whether a chunk of the kernel takes only its part of this loop.
  bool isSplit = false;
  size_t given = 0;
  /// The loop covers only what lies in this block: that of an earlier step, or of a `BlockAxis`.
  std::optional<Index> within;
  /// Whether the nest's mask only repeats bounds of this loop, and so holds wherever they hold for a whole tile.
  bool hasFringe = false;
  int64_t size = 0;
  std::vector<Step> box;
  /// The nest that reads a `Pack`.
  size_t reader = 0;
  /// What a later tuple of a numbered trie will read, by the index that the tuple gives.
  std::vector<Prefetch> prefetches;
  /// Whether a `Let` undoes a sum or is looked up in a relation, so that a value past 64 bits only means no match.
  bool isSought = false;

  bool isLoop() const { return kind == Kind::Count || kind == Kind::Rows || kind == Kind::Scan; }
  /// Whether it counts between literals.
  bool isConstant() const;
  IndexSet binds() const;
};

struct Nest {
  std::vector<Step> steps;
  /// Conditions on the indices of a tile, which differ from lane to lane.
  Expr mask;
  Expr value;
};

struct Assignment {
  Expr target, value;
};

struct Kernel {
  enum class Action : uint8_t {
    /// Stores the value in `target`, which it reaches once.
    Assign,
    Combine,
    /// Returns the reduction of all values, for the scalar `target`.
    Total,
    /// Stores the value in `target` if it is better, and then inserts `fresh`. NaN marks an element not yet reached.
    Improve,
    /// Inserts `fresh` unless `known` holds.
    Insert,
    /// The same for every tuple under `source`. All three atoms lack as many of their last operands.
    InsertAll,
    /// Adds `arguments` and the value to sink `number`.
    Emit,
    /// Ends with message `number` of `arguments`.
    Fault,
    /// Returns 1.
    Decide,
  };
  Action action = Action::Assign;
  /// The first is the outermost.
  std::vector<Nest> nests;
  Reducer reducer = Reducer::Sum;
  Expr target, fresh, source;
  /// More to `Assign` at each point. A value may read the targets before it, at that point only.
  std::vector<Assignment> followers;
  Expr known = never();
  Exprs arguments;
  uint32_t number = 0;
  /// The steps after this many only look for a witness, so one is enough.
  size_t settledAfter = SIZE_MAX;
  /// These hold the values that a separate fixpoint is for.
  std::vector<Index> keys;

  runtime::Sharing sharing = runtime::Sharing::Never;
  /// Whether its chunks may reach the same elements, so that each needs a copy of the target.
  bool needsCopies = false;
  uint64_t parts = 1;
  /// In nanoseconds, if each gauge has its expected value. A gauge is an integer, or an atom for its trie's size.
  double work = 0;
  std::vector<std::pair<Expr, double>> gauges;
  /// Whether it does too little to repay optimising.
  bool isSlight = false;
  /// Whether the last, partial tile of lanes gets code of its own, so that the others need no masks.
  bool peelsTails = false;
  /// Whether its one reduction, an extreme, ignores NaN, and is done again for a tile that met one.
  bool seeksNanApart = false;
  /// Whether a tile asks for its part of the target before it computes it.
  bool prefetchesTarget = false;
  /// What `valueKernel` made it of, as long as it could be made again.
  std::optional<Job> job;

  TensorId tensor{};
  Location location;
};

/// A mode, cut into blocks of `size` elements.
struct BlockAxis {
  Index name;
  TensorId relation{};
  int64_t size = 1;
  /// Whether some kernel reduces over it, so that its blocks must take turns.
  bool isSerial = false;
};

struct Statement {
  enum class Kind : uint8_t {
    /// Notes where the interval `tensor` starts and how long it is.
    Measure,
    Allocate,
    /// Sets to `value` the slice of `tensor` whose leading modes are at `exprs`, if there is one.
    Fill,
    /// Kernel `number`.
    Run,
    Release,
    Seal,
    /// Writes the ranks of the rows in sink `number`.
    Rank,
    /// Has the runtime compute `tensor`, as primitive `number` of the manifest. It reads all of each tensor in `exprs`.
    Primitive,
    /// Runs each relation's kernels in `body` and advances it, until `tensors` stop growing. If `partners` are given,
    /// more rounds than those tensors have elements end with message `number`; if it `heedsMaxRounds`, only once they
    /// are more than that option allows too.
    Close,
    /// Runs `body` for each key of `tensors`, on the relations `partners`.
    CloseByKey,
    /// Runs `body` as `clock` goes through the interval `exprs`, downwards if `value` is negative, until kernel
    /// `number`, if any, decides to stop.
    Steps,
    /// Runs `body`, about `value` nanoseconds of work, for each combination of blocks of `axes`. Each thread has
    /// `tensors` of its own, which hold one block.
    Blocks,
    /// Runs `body` and copies `partners` over `tensors` until they settle, or ends with message `number`.
    Settle,
    /// Runs `body` at each step of `program.loop`, and `scoring` after each epoch.
    Train,
  };
  Kind kind = Kind::Run;
  TensorId tensor{};
  uint32_t number = runtime::none;
  double value = 0;
  Exprs exprs;
  std::vector<TensorId> tensors, partners;
  Index clock;
  std::vector<BlockAxis> axes;
  std::vector<Statement> body, scoring;
  bool heedsMaxRounds = false;
};
using Statements = std::vector<Statement>;

struct TrieUse {
  enum class Role : uint8_t { Complete, Known, Delta, Fresh };
  TensorId relation{};
  Role role = Role::Complete;
  std::vector<uint32_t> order;
  bool isNumbered = false;

  auto operator<=>(const TrieUse&) const = default;
};

struct Plan {
  Program program;
  std::map<TensorId, Layout> layouts;
  std::vector<Kernel> kernels;
  Statements statements;
  std::vector<TrieUse> tries;
  /// For each of `tries`, the one in the manifest that serves it.
  std::vector<uint32_t> trieNumbers;
  /// For a relation that is a mode, the position in `tries` of the trie that numbers it.
  std::map<TensorId, uint32_t> numbering;
  /// A tensor that is written over another, and that other.
  std::map<TensorId, TensorId> overwrites;
  /// For a tensor that holds one block, the axis of each mode that is cut.
  std::map<TensorId, std::map<size_t, BlockAxis>> cutModes;
  /// For a tensor whose recurrence may stop early, its clock.
  std::map<TensorId, Index> clocks;
  /// What each `Bounded` checks, by tensor and axis.
  std::map<std::pair<TensorId, int64_t>, Interval> ranges;
  runtime::Manifest manifest;
  /// Turns a message into a diagnostic.
  std::function<std::string(const ProgramError&)> render;

  uint32_t symbolId(const std::string& text);
  uint32_t addMessage(const Location& location, const std::string& text, std::string kinds = "");
  TensorId storageOf(TensorId tensor) const { return overwrites.contains(tensor) ? overwrites.at(tensor) : tensor; }

private:
  std::map<std::string, uint32_t> symbolIds;
};

double identityOf(Reducer reducer);
std::string placeOf(const Location& location);
/// Calls `visitor` on every part of every expression in the kernel.
void visit(const Kernel& kernel, const std::function<void(const Expr&)>& visitor);
/// The same for one nest, from a step on, without the nests inside it.
void visit(const Nest& nest, size_t firstStep, const std::function<void(const Expr&)>& visitor);
void visit(const Statements& statements, const std::function<void(const Statement&)>& visitor);
using ir::visit;
/// `expr` with its operands changed. It does not fold, since folding knows nothing of nests and tries.
Expr mapParts(const Expr& expr, const std::function<Expr(const Expr&)>& change);
/// Changes the target and each whole expression in the nests.
void changeExprs(Kernel& kernel, const std::function<Expr(const Expr&)>& change);

/// Throws `std::logic_error` unless every index is bound before it is used, every atom fits its trie, and at most one
/// loop around any point has lanes.
void checkPlan(const Plan& plan);
/// Reads like a database's EXPLAIN.
std::string print(const Plan& plan);

} // namespace tl::plan
