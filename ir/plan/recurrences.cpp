// Recurrences: a loop over steps, in which each tensor gets one slice.
#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"
#include "ir/plan/kernels.h"
#include "ir/plan/units.h"

#include <bit>

namespace tl::plan {
namespace {

using Slices = std::map<TensorId, Exprs>;

/// The stored tensors of a member: its flags, if it has any, and its values, unless it is a relation.
std::vector<TensorId> storedFor(const Context& context, const Cycle& cycle, TensorId member) {
  std::vector<TensorId> stored;
  if (cycle.flags.contains(member))
    stored.push_back(cycle.flags.at(member));
  if (!context.program[member].isRelation)
    stored.push_back(member);
  return stored;
}

/// Copies of small arrays that every step reads across their rows, stored the way that they are read.
class TurnedCopies {
public:
  explicit TurnedCopies(Context& context)
      : context(context), catalogue(context.catalogue), repetitions(context.repetitions) {}

  /// The tensor's jobs, reading such copies. Its first modes are stepped.
  std::vector<Job> jobsFor(TensorId tensor, size_t steppedModes) {
    constexpr double leastSteps = 8;
    std::vector<Job> jobs = catalogue.jobs[tensor];
    const std::vector<Mode> modes = catalogue.layouts.at(tensor).modes;
    if (modes.size() == steppedModes || !isInterval(modes.back()) || context.repetitions < leastSteps * repetitions)
      return jobs;
    for (Job& job : jobs) {
      const Expr along = job.indices[modes.back().axes.front()];
      const IndexSet others = freeIndices(job.indices) - along->free;
      job.value = rewrite(job.value, [&](const Expr& part) {
        return isRealAccess(part) && !overlaps(part->free, others) ? turned(part, along) : part;
      });
    }
    return jobs;
  }

  Statements statements;

private:
  bool isInterval(const Mode& mode) const { return context.program[mode.relation].interval() != nullptr; }

  Expr turned(const Expr& access, const Expr& along) {
    constexpr double mostElements = 1 << 22;
    Layout layout = catalogue.layouts.at(access->tensor);
    const auto mode =
        std::ranges::find(layout.modes, Exprs{along}, [&](const Mode& each) { return each.select(access->operands); });
    if (catalogue.cycles.contains(access->tensor) || !arePlainIndices(access->operands) || mode == layout.modes.end() ||
        mode + 1 == layout.modes.end() || layout.filter != always() ||
        catalogue.elements(access->tensor) > mostElements ||
        !std::ranges::all_of(layout.modes, [this](const Mode& each) { return isInterval(each); }))
      return access;
    const auto [copy, isNew] = copies.try_emplace({access->tensor, mode->axes.front()});
    if (isNew) {
      std::rotate(mode, mode + 1, layout.modes.end());
      copy->second = catalogue.addValues(access->tensor, "Turned", layout);
      const Exprs indices = context.program.freshIndices(access->tensor);
      const Job job{copy->second, indices, catalogue.presenceAt(access->tensor, indices),
                    context.program.access(access->tensor, indices), context.program[access->tensor].location};
      const IndexSet clocks = std::exchange(context.clocks, {});
      std::swap(context.repetitions, repetitions);
      statements.push_back(allocate(copy->second));
      append(statements, planValues(context, copy->second, {job}));
      std::swap(context.repetitions, repetitions);
      context.clocks = clocks;
    }
    return context.program.access(copy->second, access->operands);
  }

  Context& context;
  Catalogue& catalogue;
  /// Of the whole recurrence.
  double repetitions;
  std::map<std::pair<TensorId, size_t>, TensorId> copies;
};

Statement planSteps(Context& context, const Cycle& cycle, const Stratum& stratum, const Index& clock, Slices slices,
                    TurnedCopies& copies) {
  const Facts facts(context.catalogue);
  std::optional<Interval> times;
  for (const auto& [tensor, stepping] : stratum.stepping) {
    const TensorId steps = context.catalogue.layouts.at(tensor).modes[slices[tensor].size()].relation;
    slices[tensor].push_back(variable(clock) + integer(stepping.shift));
    const Interval& range = *context.program[steps].interval();
    times = hullOf(
        times, {gathered(range.begin - integer(stepping.shift)), gathered(range.end - integer(stepping.shift))}, facts);
  }
  Statement loop{.kind = Statement::Kind::Steps,
                 .tensor = stratum.tensors.front(),
                 .value = double(stratum.direction),
                 .exprs = {closedValue(context, times->begin), closedValue(context, times->end)},
                 .clock = clock};
  const double repetitions =
      std::exchange(context.repetitions, context.repetitions * context.catalogue.lengthOf(*times));
  context.clocks.insert(clock);
  for (const Stratum& inner : stratum.inner) {
    if (inner.kind == Stratum::Kind::Recurrence) {
      loop.body.push_back(planSteps(context, cycle, inner, Index::fresh("step", Type::Integer), slices, copies));
      continue;
    }
    const Exprs& slice = slices[inner.tensors.front()];
    for (const TensorId stored : storedFor(context, cycle, inner.tensors.front()))
      append(loop.body, planValues(context, stored, copies.jobsFor(stored, slice.size()), slice));
  }
  if (stratum.stop) {
    const Job job{*stratum.stop, {}, cycle.stopsAt, always(), context.program[*stratum.stop].location};
    loop.number = run(context, listingKernel(context, job, Kernel::Action::Decide, 0)).number;
  }
  context.clocks.erase(clock);
  context.repetitions = repetitions;
  return loop;
}

/// The positions on its first mode at which kernels touch a tensor.
struct Touches {
  std::set<Expr> inside, outside;
};

void shorten(Context& context, TensorId tensor, const Cycle& cycle, TensorId member, const Touches& touches) {
  Layout& layout = context.catalogue.layouts.at(tensor);
  const Stepping& stepping = cycle.stratum.stepping.at(member);
  const Expr last = context.catalogue.lastSteps.at({member, stepping.axis});
  int64_t reach = 1;
  Exprs pinned;
  for (const Expr& position : touches.inside) {
    const auto lag = constantDifference(variable(cycle.clock) + integer(stepping.shift), position);
    if (!lag)
      return;
    reach = std::max(reach, std::abs(*lag) + 1);
  }
  for (Expr position : touches.outside) {
    position = position.is(Op::Bounded) ? position[0] : position;
    if (constantDifference(position, last) == 0)
      continue;
    if (!position->free.empty() || containsOp(position, Op::Whole) || containsOp(position, Op::LastStep))
      return;
    pinned.push_back(position);
  }
  const auto window = int64_t(std::bit_ceil(uint64_t(reach)));
  const Interval& steps = *context.program[layout.modes.front().relation].interval();
  constexpr size_t mostPinned = 8;
  if (pinned.size() > mostPinned ||
      constantDifference(steps.end, steps.begin).value_or(INT64_MAX) <= window + int64_t(pinned.size()))
    return;
  layout.window = window;
  layout.pinned = pinned;
}

} // namespace

Statements planRecurrence(Context& context, const Cycle& cycle) {
  Statements statements;
  std::map<TensorId, Expr> filters = cycle.filtersWithin;
  const auto swapFilters = [&] {
    for (auto& [tensor, filter] : filters)
      std::swap(context.catalogue.layouts.at(tensor).filter, filter);
  };
  for (const TensorId member : cycle.stratum.tensors) {
    context.plan.clocks[member] = cycle.clock;
    for (const TensorId stored : storedFor(context, cycle, member))
      statements.push_back(allocate(stored));
  }
  swapFilters();
  TurnedCopies copies(context);
  const Statement loop = planSteps(context, cycle, cycle.stratum, cycle.clock, {}, copies);
  append(statements, std::move(copies.statements));
  statements.push_back(loop);
  swapFilters();
  return statements;
}

void shortenRecurrences(Context& context) {
  const Catalogue& catalogue = context.catalogue;
  std::map<TensorId, Touches> touches;
  for (const Kernel& kernel : context.plan.kernels)
    visit(kernel, [&](const Expr& part) {
      const auto cycle = isRealAccess(part) ? catalogue.cycles.find(part->tensor) : catalogue.cycles.end();
      if (cycle == catalogue.cycles.end() || cycle->second->stratum.kind != Stratum::Kind::Recurrence)
        return;
      const Expr& position = part[catalogue.layouts.at(part->tensor).modes.front().axes.front()];
      (position.uses(cycle->second->clock) ? touches[part->tensor].inside : touches[part->tensor].outside)
          .insert(position);
    });
  for (const runtime::Sink& sink : context.plan.manifest.sinks)
    if (!sink.ranges.empty())
      touches.erase(TensorId(sink.tensor));
  for (const auto& [tensor, touched] : touches) {
    const Cycle& cycle = *catalogue.cycles.at(tensor);
    const auto flagged = std::ranges::find(cycle.flags, tensor, &std::pair<const TensorId, TensorId>::second);
    shorten(context, tensor, cycle, flagged != cycle.flags.end() ? flagged->first : tensor, touched);
  }
}

} // namespace tl::plan
