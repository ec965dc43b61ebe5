// The kernel for a real equation: loops over the elements, a tile, and inside it a reduction in registers.
#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"
#include "ir/plan/caches.h"
#include "ir/plan/groups.h"
#include "ir/plan/kernels.h"
#include "ir/plan/merged_axes.h"
#include "ir/plan/nests.h"
#include "ir/plan/sharing.h"

namespace tl::plan {
namespace {

/// Turns arithmetic on the left into arithmetic on the right where it can, so that an element is finished in one go.
Job gathering(const Context& context, Job job, size_t axis) {
  const Expr position = job.indices[axis];
  const Exprs factors = factorsOf(job.guard);
  const auto lengthOf = [&](const Index& index) {
    const Bounds bounds = boundsOn(index, factors);
    return bounds.isComplete() ? context.catalogue.lengthOf(bounds.interval()) : 0;
  };
  const IndexSet candidates = position->free - context.clocks;
  if (position.is(Op::Index) || candidates.empty() || mayFault(position))
    return job;
  const Index index = *std::ranges::max_element(candidates, {}, lengthOf);
  const auto holdsIndex = [&](const Expr& expr) { return expr.uses(index); };
  if (lengthOf(index) == 0 || std::ranges::count_if(job.indices, holdsIndex) > 1 ||
      std::ranges::any_of(factors, [&](const Expr& factor) { return holdsIndex(factor) && !isComparison(factor); }))
    return job;
  const Expr element = variable(Index::fresh(index.name, Type::Integer));
  std::optional<Expr> value = solutionFor(index, binary(Op::Equal, position, element));
  if (position.is(Op::FloorDivide) && position[0].is(Op::Index) && integerIn(position[1]) > 0) {
    const Expr rest = variable(Index::fresh("r", Type::Integer));
    job.guard = job.guard * inInterval(rest, {integer(0), position[1]});
    value = position[1] * element + rest;
  }
  if (!value)
    return job;
  job = substituted(job, index, *value);
  job.indices[axis] = element;
  const auto tidied = [](const Expr& expr) {
    return rewrite(
        expr, [](const Expr& part) { return part->type == Type::Integer && part.is(Op::Add) ? gathered(part) : part; });
  };
  return {job.target, job.indices, tidied(job.guard), tidied(job.value), job.location};
}

/// Whether its only reduction is a `min` or a `max` whose time goes on comparing, and not on loading.
bool isTiledExtreme(const Kernel& kernel) {
  constexpr unsigned leastRegisters = 8;
  unsigned registers = 1;
  for (const Step& step : kernel.nests.front().steps)
    registers *= step.tile.copies;
  const auto isExtreme = [](const Expr& part) {
    return part.is(Op::Reduce) && (part->reducer == Reducer::Min || part->reducer == Reducer::Max);
  };
  return registers >= leastRegisters && kernel.nests.size() == 2 && containsIf(kernel.nests.front().value, isExtreme) &&
         kernel.nests.back().mask == always() && !containsOp(kernel.nests.back().value, Op::Extern);
}

class ValueKernel {
public:
  ValueKernel(Context& context, Job original)
      : context(context), job(std::move(original)), layout(context.catalogue.layouts.at(job.target)),
        reducer(context.program[job.target].combine), writer(context, job.target, job.location),
        facts(context.catalogue) {
    if (!arePlainIndices(job.indices))
      job.guard = simplified(job.guard, facts);
    for (const Mode& mode : layout.modes)
      if (context.program[mode.relation].interval() != nullptr) {
        job = gathering(context, job, mode.axes.front());
        const Expr position = job.indices[mode.axes.front()];
        if (position.is(Op::Index) || isSubset(position->free, context.clocks))
          job.guard = context.catalogue.presenceAt(mode.relation, {position}) * job.guard;
      }
    job.guard = simplified(job.guard, facts);
    head = freeIndices(job.indices) - context.clocks;
    for (const Expr& position : job.indices)
      if (position.is(Op::Index))
        plainHead.insert(position->index());
    target = context.program.access(job.target, job.indices);
  }

  Kernel run(Writing writing) {
    if (job.guard == never())
      return nothing();
    Join goal{.known = context.clocks,
              .unknown = job.guard->free | head,
              .head = head,
              .headOrder = job.indices,
              .leafCost = 4,
              .slices = largeSlices()};
    Loops loops = findLoopsOfGroups(context, goal, job, modesIn(context.catalogue, {job.value, target}));
    job.value = substitute(job.value, loops.solved);
    restrictToBlocks(loops.dimensions);
    progress = writer.start(std::move(loops), {job.value, target}, isOrderSensitive(reducer, job.value));
    writer.kernel.reducer = reducer;
    divideLoops();
    if (job.indices.empty() && hasReduction())
      writeTotal();
    else
      writeElements();
    Kernel& kernel = writer.kernel;
    const auto isInHead = [&](const Binder& binder) {
      return head.contains(binder.index) || binder.kind == Step::Kind::Let;
    };
    const bool reachesOnce = isSubset(head, plainHead) && std::ranges::all_of(outerBinders(), isInHead);
    if (writing == Writing::First && reachesOnce && kernel.action == Kernel::Action::Combine)
      kernel.action = Kernel::Action::Assign;
    kernel.work = writer.tiling.cycles / 3 + 2 * progress.loops.order.cost;
    if (!writer.tiling.packs)
      shareScatter(context, kernel);
    constexpr double longEnough = 1e7;
    const bool repaysCompiling = !context.options.compileTimeCounts || kernel.work * context.repetitions > longEnough;
    kernel.peelsTails = context.options.vectorBits < 512 && repaysCompiling;
    kernel.seeksNanApart = context.options.vectorBits == 512 && repaysCompiling && isTiledExtreme(kernel);
    return std::move(kernel);
  }

private:
  Kernel nothing() {
    writer.kernel.action = Kernel::Action::Decide;
    writer.kernel.nests.front().steps = {{.kind = Step::Kind::Test, .expr = never()}};
    return std::move(writer.kernel);
  }

  /// Those that relations choose from arrays which no near cache holds.
  std::vector<std::pair<IndexSet, double>> largeSlices() const {
    constexpr double nearBytes = 2e6;
    constexpr double leastBytes = 8000;
    constexpr double bytesInAProbe = 40;
    IndexSet sparse;
    for (const Expr& factor : factorsOf(job.guard))
      sparse = isAtom(factor) && factor->free.size() > 1 ? sparse | factor->free : sparse;
    std::vector<std::pair<IndexSet, double>> slices;
    for (const Expr& factor : factorsOf(job.value)) {
      if (!isRealAccess(factor) || !overlaps(factor->free, sparse))
        continue;
      const double realBytes = context.program.precision / 8.0;
      double bytes = realBytes;
      for (const Mode& mode : context.catalogue.layouts.at(factor->tensor).modes)
        if (!overlaps(freeIndices(mode.select(factor->operands)), sparse | context.clocks))
          bytes *= context.catalogue.elements(mode.relation);
      if (bytes > leastBytes && context.catalogue.elements(factor->tensor) * realBytes > nearBytes)
        slices.emplace_back(factor->free & sparse, bytes / bytesInAProbe);
    }
    return slices;
  }

  std::span<const Binder> outerBinders() const { return std::span(progress.loops.order.binders).first(cut); }
  bool hasReduction() const { return cut < progress.loops.order.binders.size() || !reduced.empty(); }

  /// A dimension that is not a block's own mode is left whole, and with no tile, for a test to restrict.
  void restrictToBlocks(std::vector<Dimension>& dimensions) {
    for (const auto& [axis, element] : context.blocks)
      for (Dimension& dimension : dimensions) {
        const bool isMode =
            dimension.loop.kind == Step::Kind::Rows
                ? dimension.atom->tensor == axis.relation && dimension.loop.atoms[0]->operands == element
                : context.program[axis.relation].interval() != nullptr;
        if (!overlaps(dimension.indices, freeIndices(element)))
          continue;
        if (isMode)
          dimension.loop.within = axis.name;
        else
          tested = tested | dimension.indices;
        dimension.length = std::min(dimension.length, double(axis.size));
      }
  }

  void divideLoops() {
    const std::vector<Binder>& binders = progress.loops.order.binders;
    for (size_t position = 0; position < binders.size(); ++position)
      cut = progress.loops.join.head.contains(binders[position].index) ? position + 1 : cut;
    for (const Dimension& dimension : progress.loops.dimensions)
      (overlaps(dimension.indices, head) ? elements : reduced).push_back(dimension);
    std::ranges::stable_sort(elements, {}, [&](const Dimension& dimension) {
      return std::ranges::find_if(layout.modes, [&](const Mode& mode) {
        return overlaps(freeIndices(mode.select(job.indices)), dimension.indices);
      });
    });
  }

  void writeTotal() {
    writer.tiling = tileReduction(context, KernelWriter::workOf(progress.loops, 0, reduced, job.value),
                                  writer.workOfReductions(facts));
    Kernel& kernel = writer.kernel;
    Nest nest = writer.reduction(progress, 0, reduced, reducer, job.value, {context.clocks, {}, &facts, &facts});
    kernel.nests.front() = std::move(nest);
    kernel.action = Kernel::Action::Total;
    kernel.target = target;
    shareReduction(kernel);
  }

  /// Indices whose values, with the others fixed, reach different elements.
  IndexSet tileableIndices() const {
    IndexSet tileable = plainHead;
    for (const Expr& position : job.indices)
      for (const Index& index : position.is(Op::Add) ? position->free : IndexSet())
        if (coefficientOf(Affine::of(position), index) == 1) {
          tileable.insert(index);
          break;
        }
    return tileable - tested;
  }

  void chooseTiles() {
    Work work{
        .dimensions = elements, .count = cut > 0 ? std::max(1.0, outerBinders().back().count) : 1, .value = job.value};
    if (hasReduction())
      work.reduction = std::make_shared<Work>(KernelWriter::workOf(progress.loops, cut, reduced, job.value));
    IndexSet outer = head | context.clocks;
    for (const Binder& binder : outerBinders())
      outer.insert(binder.index);
    const auto isOuter = [&](const Expr& test) { return isSubset(test->free, outer); };
    std::ranges::copy_if(progress.loops.join.tests, std::back_inserter(work.tests), isOuter);
    if (work.reduction)
      std::erase_if(work.reduction->tests, isOuter);
    const Facts inside(facts, job.guard);
    writer.tiling = tileElements(context, work, target, tileableIndices(), writer.workOfReductions(inside));
  }

  /// Orders the loops over elements. With packing, those that the packed operands do not use go inside the lanes' loop.
  void orderElements() {
    IndexSet lanes;
    IndexSet copies;
    for (const Dimension& dimension : elements)
      if (const Tile tile = writer.tiling.of(dimension); tile.width() > 1)
        (tile.lanes > 1 ? lanes : copies).merge(IndexSet(dimension.indices));
    IndexSet outside;
    visit(job.value, [&](const Expr& part) {
      if (isRealAccess(part) && overlaps(part->free, lanes) && !overlaps(part->free, copies) &&
          !isSubset(part->free, head | context.clocks))
        outside = outside | part->free;
    });
    std::ranges::stable_sort(elements, {}, [&](const Dimension& dimension) {
      const Tile tile = writer.tiling.of(dimension);
      if (!writer.tiling.packs)
        return tile.lanes > 1 ? 2 : tile.copies > 1 ? 1 : 0;
      return tile.lanes > 1 ? 1 : tile.copies == 1 && overlaps(dimension.indices, outside) ? 0 : 2;
    });
  }

  void writeElements() {
    chooseTiles();
    orderElements();
    NestWriter nest(writer, progress, {context.clocks, {}, &facts, &facts});
    for (const Binder& binder : outerBinders())
      nest.bind(binder);
    for (const Dimension& dimension : elements)
      nest.loop(dimension, writer.tiling.of(dimension));
    if (hasReduction()) {
      nest.nest.value = writer.addNest(writer.reduction(progress, cut, reduced, reducer, job.value, nest.scope),
                                       Op::Reduce, reducer, nest.scope);
    } else {
      nest.finish();
      nest.nest.value = writer.present(job.value, nest.scope);
    }
    Kernel& kernel = writer.kernel;
    kernel.target = writer.element(target, nest.scope);
    kernel.action = Kernel::Action::Combine;
    kernel.nests.front() = std::move(nest.nest);
    const IndexSet splittable = parameterColumns().value_or(plainHead);
    const auto isSafe = [&](const Step& step) { return isSubset(step.binds(), splittable) && isSplitAlike(step); };
    shareLoop(kernel, isSafe);
    kernel.work = writer.tiling.cycles / 3;
    if (writer.tiling.packs)
      fitToCaches(context, kernel, isSafe);
    constexpr double farBytes = 2e6;
    kernel.prefetchesTarget = writer.tiling.packs && context.blocks.empty() &&
                              context.catalogue.elements(job.target) * context.program.precision / 8 > farBytes;
  }

  /// Each step changes a parameter, so threads that all read it must pass it from cache to cache. Over a small batch
  /// that takes as long as the product, and each had better keep to its own columns.
  std::optional<IndexSet> parameterColumns() {
    constexpr double mostRows = 128;
    constexpr double leastElements = 16e3;
    double rows = 1;
    const Dimension* columns = nullptr;
    for (const Dimension& dimension : elements)
      if (const Tile tile = writer.tiling.of(dimension); tile.lanes > 1 && dimension.length >= 2 * tile.width())
        columns = &dimension;
      else
        rows *= dimension.length;
    if (columns == nullptr || rows > mostRows || cut > 0 || !context.blocks.empty() ||
        !isSubset(columns->indices, plainHead))
      return std::nullopt;
    std::optional<IndexSet> found;
    visit(job.value, [&](const Expr& part) {
      if (isRealAccess(part) && context.program[part->tensor].isLearned && part->free != columns->indices &&
          (part->free & head) == columns->indices && liesAlong(context, part, columns->loop) &&
          context.catalogue.elements(part->tensor) > leastElements) {
        context.splitParameters.insert(part->tensor);
        found = columns->indices;
      }
    });
    return found;
  }

  /// Inside a loop that may come back to an element, a chunk's part must be the same each time.
  bool isSplitAlike(const Step& step) const {
    IndexSet revisiting;
    for (const Step& outer : writer.kernel.nests.front().steps) {
      if (&outer == &step)
        break;
      revisiting = revisiting | (outer.binds() - plainHead);
    }
    return !overlaps(freeIndices(step.lower) | freeIndices(step.upper) | freeIndices(step.atoms), revisiting);
  }

  Context& context;
  Job job;
  const Layout& layout;
  const Reducer reducer;
  KernelWriter writer;
  const Facts facts;
  IndexSet head, plainHead, tested;
  Expr target;
  Progress progress;
  /// How many of the join's binders come before the tile.
  size_t cut = 0;
  std::vector<Dimension> elements, reduced;
};

} // namespace

Kernel valueKernel(Context& context, Job job, Writing writing) {
  Views views;
  Kernel kernel = ValueKernel(context, withMergedAxes(context, job, views)).run(writing);
  removeViews(context.catalogue, kernel, views);
  kernel.job = std::move(job);
  return kernel;
}

} // namespace tl::plan
