#include "ir/plan/block_kernels.h"

#include "ir/layout/conditions.h"
#include "ir/plan/block_costs.h"
#include "ir/plan/kernels.h"
#include "ir/plan/units.h"

#include <algorithm>

namespace tl::plan {
namespace {

using Kind = Statement::Kind;

void renameTensors(Kernel& kernel, const std::map<TensorId, TensorId>& names) {
  const std::function<Expr(const Expr&)> rename = [&](const Expr& expr) {
    Node node = *mapParts(expr, rename);
    if (expr.is(Op::Access) && names.contains(expr->tensor))
      node.tensor = names.at(expr->tensor);
    return Expr(std::move(node));
  };
  changeExprs(kernel, rename);
  kernel.job.reset();
}

/// Adds a test where no loop is within the block. False if there is no place for one.
bool holdToBlock(Context& context, Kernel& kernel, const BlockAxis& axis, const Exprs& element) {
  const bool reduces = !overlaps(kernel.target->free, freeIndices(element));
  const Expr& value = kernel.nests.front().value;
  const bool isNested = reduces && kernel.action != Kernel::Action::Total && value.is(Op::Reduce);
  IndexSet unbound = freeIndices(element);
  for (const size_t number : {size_t{0}, isNested ? size_t(value->integer) : 0}) {
    std::vector<Step>& steps = kernel.nests[number].steps;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      if (step->within == axis.name)
        return true;
      if (!overlaps(step->binds(), unbound))
        continue;
      if (step->tile.width() > 1 || step->kind == Step::Kind::Tally || (reduces && step->kind != Step::Kind::Scan))
        return false;
      unbound = unbound - step->binds();
      if (!unbound.empty())
        continue;
      const bool isInterval = context.program[axis.relation].interval() != nullptr;
      const Expr tested =
          isInterval ? element.front()
                     : context.atom(TrieUse(context.plan.tries[context.plan.numbering.at(axis.relation)]), element);
      steps.insert(step + 1, {.kind = Step::Kind::Within, .expr = tested, .within = axis.name});
      return true;
    }
  }
  return false;
}

class RegionPlanner {
public:
  RegionPlanner(Context& context, const Segment& segment, const Region& region)
      : context(context), catalogue(context.catalogue), segment(segment), region(region) {
    for (const Member& member : region.members) {
      members[member.part] = &member;
      jobs[member.part] = member.part->job;
    }
  }

  std::optional<Statements> run(std::set<TensorId>& needed) {
    for (const Member& member : region.members)
      if (member.reduces && !startReduction(member, needed))
        return std::nullopt;
    std::optional<Attempt> best = attempt(false);
    constexpr int64_t leastLanes = 16;
    constexpr double worthTrying = 2e5;
    const bool isEager = context.options.isEager;
    if (best && !region.own.empty() &&
        (isEager ? region.members.size() % 3 == 0
                 : region.axes.back().size >= leastLanes &&
                       region.work > worthTrying * (context.options.compileTimeCounts ? 100 / context.repetitions : 1)))
      if (std::optional<Attempt> turned = attempt(true); turned && (isEager || turned->work < 0.98 * best->work))
        best = std::move(turned);
    if (!best)
      return std::nullopt;
    Statement blocks{.kind = Kind::Blocks,
                     .tensor = region.members.back().part->job.target,
                     .value = region.work / blocksIn(context, region.axes),
                     .axes = region.axes,
                     .body = std::move(best->body)};
    giveStorage(blocks, best->isTurned);
    before.push_back(std::move(blocks));
    append(before, std::move(after));
    return std::move(before);
  }

private:
  struct Attempt {
    /// Whether the own tensors have the last axis as their last mode, so that lanes run along the block.
    bool isTurned = false;
    Statements body;
    double work = 0;
  };

  bool isFirst(const Part& part) const {
    return !part.kernel || context.plan.kernels[*part.kernel].action == Kernel::Action::Assign;
  }

  /// A kernel that is planned again may rely on nothing that the plan has not made ready for it.
  bool readsNoMore(const Kernel& kernel, const Part& part) const {
    if (!part.kernel)
      return true;
    std::set<TensorId> allowed = effectsOf(context, context.plan.kernels[*part.kernel]).reads;
    allowed.insert(jobs.at(&part).target);
    return std::ranges::includes(allowed, effectsOf(context, kernel).reads);
  }

  /// Fills the part's slice, but only at the steps that the part covers: at the others, another equation has done so.
  Statement clearing(const Part& part) const {
    const Job& whole = part.job;
    Statement fill{
        .kind = Kind::Fill, .tensor = whole.target, .value = identityOf(context.program[whole.target].combine)};
    // The modes of the clocks come first.
    for (const Mode& mode : std::span(catalogue.layouts.at(whole.target).modes).first(part.clocks.size()))
      fill.exprs.push_back(whole.indices[mode.axes.front()]);
    Exprs steps = factorsOf(whole.guard);
    std::erase_if(steps, [&](const Expr& factor) { return !isSubset(factor->free, part.clocks); });
    if (part.clocks.empty() || steps.empty())
      return fill;
    Job job = jobOfFill(context, fill);
    job.guard = job.guard * multiply(steps);
    return plan::run(context, valueKernel(context, job, Writing::First));
  }

  /// The blocks add to a tensor that is filled before them. What follows the reduction is done after them.
  bool startReduction(const Member& member, std::set<TensorId>& needed) {
    const Part& part = *member.part;
    const Job& whole = part.job;
    IndexSet reduced;
    for (const Exprs& element : member.elements)
      reduced = reduced | (freeIndices(element) - freeIndices(whole.indices));
    const std::optional<Expr> reduction = reductionOver(part, reduced);
    if (!reduction) {
      if (isFirst(part))
        before.push_back(clearing(part));
      return true;
    }
    const std::span<const Mode> modes = catalogue.layouts.at(whole.target).modes;
    Layout layout;
    for (const Mode& mode : modes.subspan(part.clocks.size())) {
      layout.modes.push_back({mode.relation});
      for (const Expr& index : mode.select(whole.indices)) {
        layout.modes.back().axes.push_back(layout.axes.size());
        layout.axes.push_back(index->index());
      }
    }
    const Exprs indices = variables(layout.axes);
    const TensorId sum = catalogue.addValues(whole.target, "Sum", layout, (*reduction)->reducer);
    context.program[sum].isTemporary = true;
    needed.insert(sum);
    jobs[&part] = {sum, indices,
                   whole.guard * catalogue.inModes(catalogue.layouts.at(whole.target), whole.indices) *
                       catalogue.presence((*reduction)[0]),
                   (*reduction)[0], whole.location};
    append(before, {allocate(sum), {.kind = Kind::Fill, .tensor = sum, .value = identityOf((*reduction)->reducer)}});
    Job rest = whole;
    rest.value = rewrite(whole.value, [&](const Expr& each) {
      return each.is(Op::Reduce) ? context.program.access(sum, indices) : each;
    });
    catalogue.layouts.at(sum).filter = simplified(catalogue.presence(*reduction), Facts(Facts(catalogue), whole.guard));
    Kernel kernel = valueKernel(context, rest, isFirst(part) ? Writing::First : Writing::Adding);
    catalogue.layouts.at(sum).filter = always();
    const auto readsRegion = [&](const Touch& touch) {
      return touch.tensor != whole.target && region.modes.contains(touch.tensor);
    };
    if (kernel.action != context.plan.kernels[part.kernel.value_or(0)].action || !readsNoMore(kernel, part) ||
        std::ranges::any_of(touchesOf(context, kernel), readsRegion))
      return false;
    kernel.job.reset();
    // Another member may add to the same target, so this one must not be the first to write it.
    if (isFirst(part) &&
        std::ranges::count(region.members, whole.target, [](const Member& each) { return each.part->job.target; }) > 1)
      return false;
    after.push_back(plan::run(context, std::move(kernel)));
    if (context.repetitions == 1)
      after.push_back({.kind = Kind::Release, .tensor = sum});
    return true;
  }

  /// The position of each of its modes in the block's layout.
  std::vector<size_t> positionsOf(TensorId tensor, bool isTurned) const {
    const size_t count = catalogue.layouts.at(tensor).modes.size();
    const size_t moved =
        isTurned && region.own.contains(tensor) ? region.modes.at(tensor).back().value_or(count) : count;
    std::vector<size_t> positions;
    for (size_t mode = 0; mode < count; ++mode)
      positions.push_back(mode < moved ? mode : mode == moved ? count - 1 : mode - 1);
    return positions;
  }

  Layout layoutOf(TensorId tensor, bool isTurned) const {
    const Layout& whole = catalogue.layouts.at(tensor);
    Layout layout = whole;
    for (size_t mode = 0; const size_t position : positionsOf(tensor, isTurned))
      layout.modes[position] = whole.modes[mode++];
    return layout;
  }

  std::optional<Attempt> attempt(bool isTurned) {
    Attempt attempt{isTurned};
    turned.clear();
    for (const TensorId tensor : isTurned ? region.own : std::set<TensorId>())
      turned[tensor] = layoutOf(tensor, true);
    for (size_t position = 0; position < segment.statements.size(); ++position) {
      const Part* next = segment.parts[position].data();
      if (region.statements[position] &&
          !replan(attempt.body.emplace_back(segment.statements[position]), next, attempt.work))
        return std::nullopt;
    }
    return attempt;
  }

  bool replan(Statement& statement, const Part*& next, double& work) {
    if (statement.kind == Kind::Steps)
      return std::ranges::all_of(statement.body, [&](Statement& inner) { return replan(inner, next, work); });
    const Part& part = *next++;
    const Member& member = *members.at(&part);
    const auto swapLayouts = [&] {
      for (auto& [tensor, layout] : turned)
        std::swap(catalogue.layouts.at(tensor), layout);
    };
    const IndexSet clocks = std::exchange(context.clocks, part.clocks);
    const double repetitions =
        std::exchange(context.repetitions, context.repetitions * part.runs * blocksIn(context, region.axes));
    for (size_t axis = 0; axis < region.axes.size(); ++axis)
      context.blocks.emplace_back(region.axes[axis], member.elements[axis]);
    const bool assigns = isFirst(part) && !member.reduces;
    swapLayouts();
    Kernel kernel = valueKernel(context, jobs.at(&part), assigns ? Writing::First : Writing::Adding);
    swapLayouts();
    const bool fits = kernel.action != Kernel::Action::Decide && (kernel.action == Kernel::Action::Assign) == assigns &&
                      staysInBlock(kernel, member) && readsNoMore(kernel, part);
    constexpr double farBytes = 1e6;
    kernel.prefetchesTarget = member.reduces && kernel.action == Kernel::Action::Combine &&
                              bytesOf(context, part.touches.front(), part.clocks) > farBytes;
    work += kernel.work * part.runs;
    statement = plan::run(context, std::move(kernel));
    context.blocks.clear();
    context.clocks = clocks;
    context.repetitions = repetitions;
    return fits;
  }

  bool staysInBlock(Kernel& kernel, const Member& member) const {
    const Part planned{.touches = touchesOf(context, kernel)};
    const Member same{&planned, member.elements};
    return std::ranges::all_of(planned.touches, [&](const Touch& touch) { return region.confines(same, touch); }) &&
           std::ranges::all_of(context.blocks, [&](const auto& block) {
             return holdToBlock(context, kernel, block.first, block.second);
           });
  }

  void giveStorage(Statement& blocks, bool isTurned) {
    std::map<TensorId, TensorId> names;
    for (const TensorId tensor : region.own) {
      Layout layout = layoutOf(tensor, isTurned);
      if (!context.clocks.empty()) {
        layout.window = 1;
        layout.pinned.clear();
      }
      const std::vector<size_t> positions = positionsOf(tensor, isTurned);
      const TensorId block = names[tensor] =
          catalogue.addValues(tensor, "Block", layout, context.program[tensor].combine);
      for (size_t axis = 0; axis < region.axes.size(); ++axis)
        context.plan.cutModes[block][positions[region.modes.at(tensor)[axis].value_or(0)]] = region.axes[axis];
    }
    std::map<TensorId, size_t> lastUses;
    for (size_t position = 0; position < blocks.body.size(); ++position)
      visit(Statements{blocks.body[position]}, [&](const Statement& statement) {
        if (statement.kind != Kind::Run)
          return;
        Kernel& kernel = context.plan.kernels[statement.number];
        renameTensors(kernel, names);
        for (const Touch& touch : touchesOf(context, kernel))
          if (context.plan.cutModes.contains(touch.tensor) && lastUses.insert_or_assign(touch.tensor, position).second)
            blocks.tensors.push_back(touch.tensor);
      });
    shareBuffers(blocks, lastUses);
  }

  bool isAlike(TensorId a, TensorId b) const {
    const Layout& first = catalogue.layouts.at(a);
    const Layout& second = catalogue.layouts.at(b);
    const auto place = [](const auto& cut) { return std::pair(cut.first, cut.second.name); };
    return first.modes == second.modes && first.window == second.window && first.pinned == second.pinned &&
           std::ranges::equal(context.plan.cutModes.at(a), context.plan.cutModes.at(b), {}, place, place);
  }

  /// A tensor takes the buffer of one that is dead, or that it is computed from element by element.
  void shareBuffers(const Statement& blocks, const std::map<TensorId, size_t>& lastUses) {
    std::vector<TensorId> holders;
    std::set<TensorId> seen;
    for (size_t position = 0; position < blocks.body.size(); ++position) {
      if (blocks.body[position].kind != Kind::Run)
        continue;
      const Kernel& kernel = context.plan.kernels[blocks.body[position].number];
      const std::vector<Touch> touches = touchesOf(context, kernel);
      const TensorId tensor = kernel.target->tensor;
      const auto isUsedEarlier = [&](const Statement& earlier) {
        return effectsOf(context, earlier).reads.contains(tensor);
      };
      if (!lastUses.contains(tensor) || !seen.insert(tensor).second ||
          std::ranges::any_of(std::span(blocks.body).first(position), [&](const Statement& earlier) {
            return earlier.kind == Kind::Steps && isUsedEarlier(earlier);
          }))
        continue;
      const auto isFree = [&](TensorId holder) {
        const bool isElementwise = kernel.action == Kernel::Action::Assign && kernel.nests.size() == 1 &&
                                   std::ranges::all_of(touches, [&](const Touch& touch) {
                                     return touch.tensor != holder || touch.byMode == touches.front().byMode;
                                   });
        return isAlike(holder, tensor) && lastUses.at(holder) < position + (isElementwise ? 1 : 0);
      };
      // The one that was used last is the likeliest to be in a cache.
      std::ranges::stable_sort(holders, std::greater(), [&](TensorId holder) { return lastUses.at(holder); });
      const auto holder = std::ranges::find_if(holders, isFree);
      if (holder == holders.end())
        holders.push_back(tensor);
      else
        context.plan.overwrites[tensor] = context.plan.storageOf(std::exchange(*holder, tensor));
    }
  }

  Context& context;
  Catalogue& catalogue;
  const Segment& segment;
  const Region& region;
  std::map<const Part*, const Member*> members;
  std::map<const Part*, Job> jobs;
  std::map<TensorId, Layout> turned;
  Statements before, after;
};

} // namespace

std::optional<Statements> planRegion(Context& context, const Segment& segment, const Region& region,
                                     std::set<TensorId>& needed) {
  return RegionPlanner(context, segment, region).run(needed);
}

} // namespace tl::plan
