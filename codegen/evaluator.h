// Code for the expressions and nests of a plan. Within a tile an expression is evaluated at one point at a time, a
// point being a choice of one copy on each tiled loop, and what several points share is made once.
#pragma once

#include "codegen/rows.h"

namespace tl::codegen {

using ir::Expr;
using ir::Exprs;

struct Range {
  double low = -0x1p63, high = 0x1p63;
};

class Evaluator {
public:
  /// Without a kernel there are no nests to evaluate.
  Evaluator(Function& code, const plan::Kernel* kernel, ir::Location location);

  /// A real, an i64, an id, or an i1, by the expression's type; a vector if it uses an index that has lanes.
  Value* evaluate(const Expr& expr);
  Value* number(const Expr& expr);
  /// As an argument for the runtime.
  Value* cell(const Expr& expr);
  Range rangeOf(const Expr& expr) const;
  Value* combine(ir::Reducer reducer, Value* total, Value* value);

  /// Where an element, or a vector of them, is stored.
  struct Place {
    Value* offset = nullptr;
    Value* base = nullptr;
    /// Null if it is sure to exist.
    Value* exists = nullptr;
    /// Null if all lanes count.
    Value* lanes = nullptr;
    bool isVector = false;
    bool isFixed = true;
  };
  /// An access with fewer operands than modes gives them by mode, and names the start of a slice.
  Place placeOf(const Expr& access, bool isSlice = false);
  Value* load(const Place& place);
  void store(const Place& place, Value* value);
  /// Asks for what lies `ahead` elements after it.
  void prefetch(const Place& place, Value* ahead);
  /// The integers of an interval, or the positions of a relation's tuples.
  std::pair<Value*, Value*> extentOf(ir::TensorId mode);
  /// As it is stored, which may be a block at a time.
  Value* lengthOf(ir::TensorId tensor, size_t mode);

  Value* trieOf(const Expr& atom) { return code.trie(plan.trieNumbers[size_t(atom->integer)]); }
  Value* sizeOf(Value* trie);
  /// The row under the atom's operands, or an empty one.
  Value* rowOf(const Expr& atom);
  /// `storage::absent` for an integer that no relation holds, unless it `adds` it.
  Value* idOf(const Expr& expr, bool adds = false);
  /// How many keys that row has.
  Value* countUnder(const Expr& atom);
  /// Notes that keys are looked up in the row under so many operands.
  void markProbed(const Expr& atom, size_t depth);
  bool isQueued(const Expr& fresh) const;
  void setKey(const ir::Index& index, Value* id) { remember(Aspect::Id, ir::variable(index), id); }

  /// Makes later reads of the element at this point take the value.
  void setValue(const Expr& access, Value* value) { remember(Aspect::Value, access, value); }

  struct NestHooks {
    std::function<void()> body;
    /// Called before each step, with the block that ends the present iteration.
    std::function<void(size_t, llvm::BasicBlock*)> beforeStep;
  };
  void emitNest(const plan::Nest& nest, const NestHooks& hooks);
  /// The reduction at each point that `uses` tells apart, in the order of `forEachPoint`.
  std::vector<Value*> reduce(const plan::Nest& nest, ir::Reducer reducer, const ir::IndexSet& uses);
  void forEachPoint(const ir::IndexSet& uses, const std::function<void()>& visit);
  /// Runs `body` with faults suppressed wherever the condition fails.
  void under(const Expr& condition, const std::function<void()>& body);
  /// Runs `body`, which may branch, and forgets the values that it makes.
  void scoped(const std::function<void()>& body);
  bool isBound(const ir::IndexSet& indices) const;
  Value* both(Value* a, Value* b);
  Value* select(Value* condition, Value* a, Value* b);
  Value* likeLanes(Value* value, Value* model);
  Value* lengthBetween(Value* begin, Value* end);
  Value* tilesIn(Value* length, int64_t width);

  /// Lookups that the kernel's action will make, so that they are begun outside the loops that they do not depend on.
  Exprs actionReads;

private:
  enum class Aspect : uint8_t { Value, FirstLane, Id, FoundId, Position, SoughtPosition, Slot, Row, Turn };
  using Key = std::tuple<Aspect, Expr, uint64_t>;
  struct Axis {
    ir::IndexSet indices;
    plan::Tile tile;
    /// For each copy, its lanes that are in range; null if all are.
    std::vector<Value*> tails;
    unsigned copy = 0;
  };

  // Memory of values.
  Key keyOf(Aspect aspect, const Expr& expr) const;
  Value* recall(Aspect aspect, const Expr& expr) const;
  Value* remember(Aspect aspect, const Expr& expr, Value* value);
  const Axis* laneAxis() const;
  bool hasLanes(const Expr& expr) const;
  Value* tail() const;
  Value* laneNumbers(llvm::Type* type);
  void unify(Value*& a, Value*& b);

  // Expressions.
  Value* compute(const Expr& expr);
  Value* computeInteger(const Expr& expr);
  Value* computeCondition(const Expr& expr);
  Value* computeReal(const Expr& expr);
  Value* indexValue(const Expr& index);
  Value* arithmetic(ir::Op op, Value* a, Value* b, bool mayOverflow);
  /// A sum that may overflow, as an i128; null for any other expression.
  Value* wideSum(const Expr& expr);
  /// Its low 64 bits, and whether those are all of it.
  std::pair<Value*, Value*> narrowed(Value* wide);
  Value* division(const Expr& expr);
  Value* whole(const Expr& expr);
  Value* bounded(const Expr& expr);
  Value* comparison(const Expr& expr);
  Value* product(const Exprs& factors);
  Value* function(const Expr& expr);
  Value* draw(const Expr& expr);
  Value* firstLane(const Expr& expr);
  void faultIf(Value* isBad, const std::string& message, const std::string& kinds = "",
               const std::vector<Value*>& arguments = {});

  // Storage.
  Value* slotOf(const Expr& atom);
  RowReader readerOf(const Expr& atom);
  Value* positionAt(const Expr& atom);
  /// Records that the atom holds.
  void noteFound(const Expr& atom);
  /// Gives the index at that level of the atom the range of its column.
  void noteRange(const Expr& atom, size_t level);
  void notePosition(const Expr& atom, Value* position);
  Value* positionIn(ir::TensorId relation, const Exprs& indices, Place& place);
  Value* positionInInterval(const ir::Layout& layout, size_t mode, Value* index);
  /// A column of the tuple at a position in the atom's numbered trie.
  Value* cellAt(const Expr& atom, Value* position, size_t column);
  std::pair<Value*, Value*> tuplesOf(const plan::Step& step);
  void emitPrefetches(const plan::Step& step, Value* position);

  // Nests.
  void emitSteps(const plan::Nest& nest, size_t position, llvm::BasicBlock* next, const NestHooks& hooks);
  std::pair<Value*, Value*> extentOf(const plan::Step& step) { return inBlock(step, wholeExtentOf(step)); }
  /// Where bounds differ within a tile, the range of any of its points, or else that of all.
  std::pair<Value*, Value*> wholeExtentOf(const plan::Step& step, bool isForAny = true);
  std::pair<Value*, Value*> partOf(const plan::Step& step, Value* begin, Value* end);
  void emitCounted(const plan::Step& step, const std::function<void(llvm::BasicBlock*)>& inside);
  /// `rest` places are sure to be in range.
  void emitTile(const plan::Step& step, Value* start, Value* end, int64_t rest, const std::function<void()>& inside);
  /// Under a mask, a block adds nothing to many tiles of its target, which then need not be fetched.
  void skipIfEmpty(llvm::BasicBlock* next);
  void emitFringed(const plan::Step& step, const std::function<void(llvm::BasicBlock*)>& inside);
  /// How far a `Count` or `Rows` has got, at the first lane.
  Value* positionOf(const plan::Step& step);
  void bindCopy(const plan::Step& step, Value* position);
  void emitScan(const plan::Step& step, const std::function<void(llvm::BasicBlock*)>& inside);
  void prepareLookups(const plan::Nest& nest, size_t position);
  Value* accumulate(ir::Reducer reducer, Value* total, const Expr& value);
  /// Runs a reduction's loops from its identity, given what each total becomes.
  using Sweep = std::function<void(const std::function<Value*(Value*)>&)>;
  /// Finds an extreme, and gives whether it met a NaN and so may be wrong.
  Value* sweepPastNan(const Sweep& sweep, ir::Reducer reducer, const Expr& expr, llvm::Type* type);
  Value* nested(const Expr& reduction);
  Value* witness(const Expr& exists);
  Value* witnessInLane(const Expr& exists, Value* lane);

  // Caches.
  struct Block {
    Value *begin = nullptr, *end = nullptr;
    /// If not null, it starts a multiple of `grain` after this.
    Value* origin = nullptr;
    int64_t grain = 1;
  };
  struct Packing {
    const std::vector<plan::Step>* box = nullptr;
    Value* buffer = nullptr;
    std::vector<Value*> begins, lengths;
  };
  /// A reduction that is done a block at a time, and where the present tile's result so far is kept.
  struct Carried {
    Expr reduction;
    Value *cursor = nullptr, *isFirst = nullptr, *isLast = nullptr;
  };
  std::optional<Block> blockNamed(const ir::Index& name);
  std::pair<Value*, Value*> inBlock(const plan::Step& step, std::pair<Value*, Value*> extent);
  /// Whether its tiles start where they would if it were in no block.
  bool isAligned(const plan::Step& step, Value* begin);
  Value* isInBlock(const plan::Step& step);
  /// By the bounds that are known yet.
  std::pair<Value*, Value*> outlineOf(plan::Step step);
  Value* takeScratch(Value* elements);
  void emitBlocks(const plan::Nest& nest, size_t position, const std::function<void(llvm::BasicBlock*)>& inside);
  /// Goes to `next` unless this is the last block.
  void carry(llvm::BasicBlock* next);
  void emitPack(const plan::Step& step);
  Value* addressIn(const Packing& packing);
  Value* loadPacked(const Expr& expr);

  Function& code;
  llvm::IRBuilder<>& builder;
  plan::Plan& plan;
  const plan::Kernel* kernel;
  ir::Location location;
  std::vector<std::map<Key, Value*>> scopes;
  std::vector<Axis> axes;
  Exprs guards;
  std::map<ir::Index, Range> ranges;
  ir::IndexSet boundIndices;
  std::map<ir::Index, Block> blocks;
  /// By the nest that reads them.
  std::map<std::pair<const plan::Nest*, Expr>, Packing> packings;
  const plan::Nest* reducing = nullptr;
  Carried carried;
  /// The loops with a fringe that are now clear of it.
  std::set<const plan::Step*> interiors;
  /// From a `Tally`.
  Value* weight = nullptr;
  /// Whether an index with lanes stands for its first lane alone.
  bool takesFirstLane = false;
  unsigned scratchInUse = Shared::blockScratch + 1;
  /// Which of how many chunks this is, among those that share the values of the split scans so far.
  Chunk innerChunk;
  std::map<std::string, uint32_t> messages;
};

/// The atom without its last operand.
Expr prefixOf(const Expr& atom);

} // namespace tl::codegen
