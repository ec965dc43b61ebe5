#include "ir/plan/caches.h"

#include "ir/layout/facts.h"
#include "ir/passes/overview.h"

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

// In bytes. What the lanes read stays in a second cache of 512 KB, and what the copies read in the third, or in the
// second if it is packed.
constexpr double panelBytes = 256 << 10;
constexpr double rowsBytes = 2 << 20;
constexpr double packedRowsBytes = 320 << 10;
/// A panel that cannot be cut down to this is not worth a copy.
constexpr double largestPanel = 8 << 20;
constexpr double longestBlock = 1024;
constexpr double longestPackedBlock = 320;
constexpr int64_t lineBytes = 64;

double lengthOf(const Step& loop) {
  return loop.iterations * loop.tile.width();
}

/// The loop with only the bounds that `known` indices decide, if it still has an end on each side.
std::optional<Step> outlineOf(Step loop, const IndexSet& known) {
  for (Exprs* bounds : {&loop.lower, &loop.upper})
    std::erase_if(*bounds, [&](const Expr& bound) { return !isSubset(bound->free, known); });
  loop.isSplit = loop.hasFringe = false;
  if (loop.kind == Step::Kind::Rows ? isSubset(loop.atoms.front()->free - loop.binds(), known)
                                    : loop.kind == Step::Kind::Count && !loop.lower.empty() && !loop.upper.empty())
    return loop;
  return std::nullopt;
}

void addFacts(Facts& facts, std::span<const Step> steps) {
  for (const Step& step : steps) {
    for (const Expr& bound : step.lower)
      facts.add(binary(Op::LessEqual, bound, variable(step.index)));
    for (const Expr& bound : step.upper)
      facts.add(binary(Op::Less, variable(step.index), bound));
    if (step.kind == Step::Kind::Test && isComparison(step.expr))
      facts.add(step.expr);
  }
}

class Fitting {
public:
  Fitting(const Context& context, Kernel& kernel)
      : context(context), kernel(kernel), steps(kernel.nests.front().steps), realBytes(context.program.precision / 8.0),
        lane(size_t(std::ranges::find_if(steps, [](const Step& step) { return step.tile.lanes > 1; }) - steps.begin())),
        known(context.clocks) {
    for (size_t position = 0; position < steps.size(); ++position) {
      if (position < lane)
        known = known | steps[position].binds();
      else if (position > lane && steps[position].isLoop())
        rows.push_back(&steps[position]);
    }
    for (const Step* row : rows) {
      inside = inside | row->binds();
      rowCount *= lengthOf(*row);
    }
  }

  void run(const std::function<bool(const Step&)>& isSafe) {
    if (lane == steps.size() || rows.empty() || !outlineOf(steps[lane], known))
      return;
    const bool wasShared = kernel.sharing != runtime::Sharing::Never;
    for (Step& step : steps)
      step.isSplit = wasShared && step.isLoop() && isSafe(step);
    planBlocks();
    addBlock(steps[lane], steps[lane].tile.width());
    findPanels(kernel.nests.front().value, 0, {});
    steps.insert(steps.begin() + std::ptrdiff_t(lane), added.begin(), added.end());
    if (wasShared)
      chooseSplit();
  }

private:
  /// The block takes over the loop's place in an outer block, and among threads.
  Step& addBlock(Step& loop, double size) {
    Step block = outlineOf(loop, known).value_or(Step());
    block.kind = Step::Kind::Block;
    block.index = Index::fresh(loop.binds().begin()->name, Type::Integer);
    block.tile = {loop.tile.width(), 1};
    block.size = std::max<int64_t>(1, int64_t(size / loop.tile.width())) * loop.tile.width();
    block.isSplit = std::exchange(loop.isSplit, false);
    loop.within = block.index;
    return added.emplace_back(std::move(block));
  }

  /// The only reduction, if it can be done a block at a time.
  std::optional<Expr> divisibleReduction() const {
    std::optional<Expr> reduction;
    visit(kernel.nests.front().value, [&](const Expr& part) { reduction = part.is(Op::Reduce) ? part : reduction; });
    const auto hasOutline = [&](const Step& step) { return !step.isLoop() || outlineOf(step, known).has_value(); };
    if (!reduction || kernel.nests.size() != 2 || !overlaps((*reduction)->free, steps[lane].binds()) ||
        mayFault(kernel.nests[1].value) || !std::ranges::all_of(kernel.nests[1].steps, hasOutline) ||
        std::ranges::none_of(kernel.nests[1].steps, &Step::isLoop) ||
        !std::ranges::all_of(std::span(steps).subspan(lane), hasOutline))
      return std::nullopt;
    return reduction;
  }

  /// What the copies read, if each step of the reduction takes it to a far line of memory.
  std::optional<Expr> stridedOperand(double depth) const {
    std::optional<Expr> found;
    const double stride = lengthOf(*rows.front()) * realBytes;
    if (rows.size() != 1 || (!context.options.isEager && (stride < 16 * lineBytes || stride * depth < rowsBytes)))
      return found;
    for (const Expr& operand : kernel.nests[1].value->operands)
      if (isRealAccess(operand) && !overlaps(operand->free, steps[lane].binds()) &&
          !isSubset(operand->free, known | inside) && liesAlong(context, operand, *rows.front()))
        found = operand;
    return found;
  }

  void planBlocks() {
    const std::optional<Expr> reduction = divisibleReduction();
    if (!reduction)
      return;
    std::vector<Step*> summed;
    double depth = 1;
    for (Step& step : kernel.nests[1].steps)
      if (step.isLoop()) {
        summed.push_back(&step);
        depth *= lengthOf(step);
      }
    // One group of a relation may be far longer than the usual one.
    const bool isGroup = summed.front()->given > 0;
    const std::optional<Expr> strided = stridedOperand(isGroup ? HUGE_VAL : depth);
    const double width = steps[lane].tile.width();
    const bool isEager = context.options.isEager;
    const double deepest =
        isEager ? 2
                : std::min(strided || isGroup ? longestPackedBlock : longestBlock, panelBytes / (width * realBytes));
    const bool isDeep = depth > 1.25 * deepest || isGroup;
    const bool areRowsGroup = rows.front()->given > 0;
    const double mostRows =
        isEager ? 4
                : (strided || areRowsGroup ? packedRowsBytes : rowsBytes) / ((isDeep ? deepest : depth) * realBytes);
    int64_t rowBlock = 0;
    if (strided || ((areRowsGroup || rowCount > 1.25 * mostRows) && steps[lane].iterations > 1))
      rowBlock = addBlock(*rows.front(), std::min(mostRows, 4096.0) * lengthOf(*rows.front()) / rowCount).size;
    if (isDeep) {
      Step& longest = **std::ranges::max_element(summed, {}, [](const Step* step) { return lengthOf(*step); });
      Step& cut = depth / lengthOf(*summed.front()) <= deepest ? *summed.front() : longest;
      addBlock(cut, deepest * lengthOf(cut) / depth).expr = *reduction;
    }
    if (strided) {
      const auto lanes = unsigned(double(context.options.vectorBits) / 8 / realBytes);
      // Rows an odd number of lines apart share no set of a cache.
      const int64_t lines = (int64_t(double(rowBlock) * realBytes) + lineBytes - 1) / lineBytes | 1;
      Step along = *rows.front();
      along.tile = {1, lanes};
      const Expr packed = addPack(*strided, 1, summed, along, int64_t(double(lines * lineBytes) / realBytes));
      kernel.nests[1].value =
          mapParts(kernel.nests[1].value, [&](const Expr& operand) { return operand == *strided ? packed : operand; });
      packsRows = added.back().kind == Step::Kind::Pack;
    }
  }

  /// The expression with a test of each mode that the facts do not ensure.
  Expr checked(const Expr& expr, const Facts& facts) const {
    Node node = *mapParts(expr, [&](const Expr& operand) { return checked(operand, facts); });
    if (!isRealAccess(expr))
      return Expr(std::move(node));
    const std::vector<Mode>& modes = context.catalogue.layouts.at(expr->tensor).modes;
    for (size_t position = 0; position < modes.size(); ++position)
      if (const Mode& mode = modes[position];
          !facts.implies(context.catalogue.presenceAt(mode.relation, mode.select(expr->operands))))
        node.integer |= int64_t(uint64_t{1} << position);
    return Expr(std::move(node));
  }

  double lengthInBlock(const Step& loop) const {
    const auto block = std::ranges::find_if(
        added, [&](const Step& step) { return step.kind == Step::Kind::Block && step.index == loop.within; });
    return block != added.end() ? std::min(lengthOf(loop), double(block->size)) : lengthOf(loop);
  }

  /// Gives what the nest must read in place of `expr`. `path` has the loops of the reductions around it.
  Expr addPack(const Expr& expr, size_t reader, const std::vector<Step*>& path, const Step& along, int64_t size) {
    Step pack{.kind = Step::Kind::Pack, .size = size, .reader = reader};
    IndexSet given = known;
    double bytes = double(size) * realBytes;
    const auto add = [&](const Step& loop, const IndexSet& decided) {
      pack.box.push_back(outlineOf(loop, decided).value_or(Step()));
      given = given | loop.binds();
    };
    for (const Step* loop : path) {
      if (!overlaps(loop->binds(), expr->free) || !outlineOf(*loop, known))
        continue;
      add(*loop, given);
      bytes *= lengthInBlock(*loop);
    }
    add(along, known);
    if (pack.box.size() == 1 || !isSubset(expr->free, given) || bytes > largestPanel || mayFault(expr))
      return expr;
    // The loops that are left out may have been what made a read safe.
    Facts facts(context.catalogue);
    addFacts(facts, std::span(steps).first(lane));
    addFacts(facts, pack.box);
    pack.expr = checked(expr, facts);
    if (std::ranges::none_of(added, [&](const Step& step) { return step.expr == pack.expr && step.reader == reader; }))
      added.push_back(transposed(pack));
    return pack.expr;
  }

  /// Where a tensor lies along the reduction, squares of it are loaded that way and turned in registers.
  Step transposed(Step pack) const {
    Step& along = pack.box.back();
    Step& across = pack.box[pack.box.size() - 2];
    const auto suits = [&](const Step& loop) {
      return !containsIf(pack.expr, [&](const Expr& part) {
        return overlaps(part->free, loop.binds()) && part->type != Type::Integer &&
               (part->type != Type::Real || part.is(Op::Extern) ||
                (part.is(Op::Access) && !liesAlong(context, part, loop))) &&
               !part.is(Op::Index);
      });
    };
    const bool usesIds = across.kind == Step::Kind::Rows && !pack.expr.is(Op::Access);
    constexpr double leastWork = 2e7;
    if (suits(along) || !suits(across) || usesIds || lengthOf(across) < 2 ||
        (context.options.compileTimeCounts && !context.options.isEager &&
         kernel.work * context.repetitions < leastWork))
      return pack;
    across.tile = {1, along.tile.lanes};
    along.tile = {along.tile.lanes, 1};
    return pack;
  }

  /// Its rows are one tile long, so a copy would be no better.
  bool isPanelAlready(const Expr& expr) const {
    return expr.is(Op::Access) && steps[lane].iterations <= 1 && !context.options.isEager &&
           liesAlong(context, expr, steps[lane]);
  }

  /// Packs the largest parts that have lanes and are the same for all rows.
  Expr findPanels(const Expr& expr, size_t reader, const std::vector<Step*>& path) {
    if (!overlaps(expr->free, steps[lane].binds()) || expr->type != Type::Real)
      return expr;
    if (expr.is(Op::Reduce)) {
      Nest& nest = kernel.nests[size_t(expr->integer)];
      std::vector<Step*> longer = path;
      for (Step& step : nest.steps)
        if (step.isLoop())
          longer.push_back(&step);
      nest.value = findPanels(nest.value, size_t(expr->integer), longer);
      return expr;
    }
    if (!overlaps(expr->free, inside) && !containsOp(expr, Op::Reduce) && !containsOp(expr, Op::Exists))
      return isPanelAlready(expr) ? expr : addPack(expr, reader, path, steps[lane], steps[lane].tile.width());
    if (expr.is(Op::Access))
      return expr;
    return mapParts(expr, [&](const Expr& operand) { return findPanels(operand, reader, path); });
  }

  /// Takes the candidate that loses least to an uneven split and to packing that each chunk repeats.
  void chooseSplit() {
    constexpr double rowsForEachPack = 16;
    const auto panels = double(std::ranges::count(added, Step::Kind::Pack, &Step::kind) - (packsRows ? 1 : 0));
    const size_t laneBlock = lane + added.size() - size_t(panels) - 1;
    const double columns = lengthOf(steps[laneBlock]);
    Step* best = nullptr;
    double least = INFINITY;
    bool revisits = false;
    for (size_t position = 0; position < steps.size(); ++position) {
      Step& step = steps[position];
      const bool isCandidate = std::exchange(step.isSplit, false);
      const double repeated = position < lane         ? 0
                              : position == laneBlock ? (packsRows ? rowsForEachPack / columns : 0)
                              : position < laneBlock  ? 0
                                                      : panels * rowsForEachPack / rowCount;
      const double loss = (std::fmod(std::ceil(step.iterations), 2) + 0.1) / std::max(step.iterations, 1.0) + repeated +
                          0.005 * double(position);
      if (isCandidate && loss < least) {
        least = loss;
        best = &step;
        const bool isCheap = position < lane || (position == laneBlock ? laneBlock == lane : panels == 0 && !packsRows);
        const double rowsInPart = 32 * rowsForEachPack * lengthOf(step) / rowCount;
        const double parts = isCheap && !revisits    ? step.iterations
                             : position == laneBlock ? 0
                                                     : lengthOf(step) / rowsInPart;
        kernel.sharing = (isCheap && !revisits) || parts >= 16 ? runtime::Sharing::Fine : runtime::Sharing::Coarse;
        kernel.parts = isCheap && !revisits && !step.isConstant() ? UINT32_MAX : uint64_t(parts);
      }
      revisits = revisits || (position < lane && step.isLoop() && !isCandidate);
    }
    if (best != nullptr)
      best->isSplit = true;
    else
      kernel.sharing = runtime::Sharing::Never;
  }

  const Context& context;
  Kernel& kernel;
  std::vector<Step>& steps;
  const double realBytes;
  /// The position of the loop with lanes, before which the new steps go.
  const size_t lane;
  IndexSet known, inside;
  /// The loops inside it.
  std::vector<Step*> rows;
  double rowCount = 1;
  std::vector<Step> added;
  bool packsRows = false;
};

} // namespace

bool liesAlong(const Context& context, const Expr& access, const Step& loop) {
  const std::vector<Mode>& modes = context.catalogue.layouts.at(access->tensor).modes;
  const IndexSet indices = loop.binds();
  if (modes.empty() || std::ranges::any_of(std::span(modes).first(modes.size() - 1), [&](const Mode& mode) {
        return overlaps(freeIndices(mode.select(access->operands)), indices);
      }))
    return false;
  const Exprs last = modes.back().select(access->operands);
  if (context.program[modes.back().relation].interval() == nullptr)
    return loop.kind == Step::Kind::Rows && loop.atoms.front()->tensor == modes.back().relation &&
           loop.atoms.front()->operands == last;
  return loop.kind == Step::Kind::Count && coefficientOf(Affine::of(last.front()), loop.index) == 1;
}

void fitToCaches(const Context& context, Kernel& kernel, const std::function<bool(const Step&)>& isSafe) {
  Fitting(context, kernel).run(isSafe);
}

} // namespace tl::plan
