// Real tensors, alone and in fixpoints.
#include "ir/equations/steps.h"
#include "ir/layout/conditions.h"
#include "ir/layout/shapes.h"
#include "ir/plan/kernels.h"
#include "ir/plan/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace tl::plan {
namespace {

Statement fill(TensorId tensor, double value, const Exprs& slice = {}) {
  return {.kind = Statement::Kind::Fill, .tensor = tensor, .value = value, .exprs = slice};
}

bool addsNothing(const Job& job) {
  Exprs values = factorsOf(job.value);
  std::erase_if(values, [](const Expr& factor) { return factor->type == Type::Condition; });
  return values.size() == 1 && numberIn(values.front()) == 0.0;
}

/// A scalar that is a sum plus 0 becomes that sum's own job, whose loops threads can share.
Job withOpenSum(const Catalogue& catalogue, const Job& job) {
  Exprs terms = termsOf(job.value);
  std::erase_if(terms, [](const Expr& term) { return numberIn(term) == 0.0; });
  if (!job.indices.empty() || job.guard != always() || terms.size() != 1 || !terms.front().is(Op::Reduce) ||
      terms.front()->reducer != Reducer::Sum)
    return job;
  return {job.target, {}, catalogue.presence(terms.front()[0]), terms.front()[0], job.location};
}

bool excludes(const Facts& facts, const Expr& condition) {
  return std::ranges::any_of(factorsOf(condition), [&](const Expr& factor) {
    return std::ranges::any_of(inequalitiesOf(factor),
                               [&](const Affine& form) { return facts.proves(complementOf(form)); });
  });
}

/// Moves to the front jobs that reach each present element once between them, and counts them. There are several if
/// each has whole slices of its own on the first `steppedModes`, as the start of a recurrence and its step do.
size_t putCoverFirst(const Catalogue& catalogue, TensorId tensor, size_t steppedModes, std::vector<Job>& jobs) {
  const Layout& layout = catalogue.layouts.at(tensor);
  const Facts none(catalogue);
  const Facts present(none, catalogue.presenceAt(tensor, variables(layout.axes)));
  Exprs reaches;
  for (Job& job : jobs)
    if (present.implies(reaches.emplace_back(simplified(reachOf(catalogue, job, layout.axes), none)))) {
      std::swap(jobs.front(), job);
      return 1;
    }
  IndexSet stepped;
  for (const Mode& mode : std::span(layout.modes).first(steppedModes))
    stepped.insert(layout.axes[mode.axes.front()]);
  std::vector<Job> ordered = jobs;
  Exprs covered;
  for (size_t position = 0; steppedModes > 0 && position < jobs.size(); ++position) {
    const Expr steps = simplified(reaches[position], present);
    const auto isApart = [&](const Expr& other) {
      return excludes(Facts(present, steps), other) || excludes(Facts(present, other), steps);
    };
    if (isSubset(steps->free, stepped) && std::ranges::all_of(covered, isApart)) {
      std::swap(ordered[covered.size()], ordered[position]);
      covered.push_back(steps);
    }
  }
  if (covered.empty() || !present.implies(anyOf(covered)))
    return 0;
  jobs = std::move(ordered);
  return covered.size();
}

std::string namesOf(const Program& program, const std::vector<TensorId>& tensors) {
  std::vector<std::string> names;
  for (const TensorId tensor : tensors)
    if (!program[tensor].isTemporary)
      names.push_back(fmt::format("'{}'", program[tensor].name));
  return fmt::format("{}", fmt::join(names, ", "));
}

/// Where the first recursive equation of the cycle is.
Location placeOfCycle(const Catalogue& catalogue, const Stratum& stratum) {
  for (const TensorId tensor : stratum.tensors)
    for (const Job& job : catalogue.jobs.at(tensor))
      if (containsIf(job.value,
                     [&](const Expr& part) { return part.is(Op::Access) && stratum.contains(part->tensor); }))
        return job.location;
  return catalogue.program[stratum.tensors.front()].location;
}

/// Whether `op`, which is `Add` or `Multiply`, is all that is done to the values of the cycle.
bool onlyApplies(Op op, const Stratum& cycle, const Expr& expr) {
  if (expr->type == Type::Condition || expr.is(Op::Access) || !readsCycle(cycle, expr))
    return true;
  if (expr.is(Op::Divide))
    return op == Op::Multiply && !readsCycle(cycle, expr[1]) && onlyApplies(op, cycle, expr[0]);
  const auto isNumber = [](const Expr& operand) { return operand->type != Type::Condition; };
  const bool onlyMasks = expr.is(Op::Multiply) && std::ranges::count_if(expr->operands, isNumber) == 1;
  return (expr.is(op) || onlyMasks) &&
         std::ranges::all_of(expr->operands, [&](const Expr& operand) { return onlyApplies(op, cycle, operand); });
}

/// Whether a way round that improves an element once does so every time. A cap or a discount may bring it to rest.
bool gainsRepeat(const Catalogue& catalogue, const Stratum& cycle) {
  const auto allApply = [&](Op op) {
    return std::ranges::all_of(cycle.tensors, [&](TensorId tensor) {
      return std::ranges::all_of(catalogue.jobs.at(tensor),
                                 [&](const Job& job) { return onlyApplies(op, cycle, job.value); });
    });
  };
  return allApply(Op::Add) || allApply(Op::Multiply);
}

/// The members that do not lag, each after those that it reads, and then the others.
std::pair<std::vector<TensorId>, std::vector<TensorId>> orderRound(const Catalogue& catalogue, const Cycle& cycle) {
  Graph graph;
  for (const TensorId tensor : cycle.stratum.tensors)
    if (catalogue.program[tensor].isTemporary)
      graph[tensor];
  for (const Equation& equation : catalogue.program.equations)
    for (const Expr& read : graph.contains(equation.target) ? accessesIn(equation) : Exprs())
      if (graph.contains(read->tensor))
        graph[equation.target].insert(read->tensor);
  std::vector<TensorId> prompt;
  for (const auto& component : componentsOf(graph))
    if (component.size() == 1 && !graph[component.front()].contains(component.front()))
      prompt.push_back(component.front());
  std::vector<TensorId> lagging = cycle.stratum.tensors;
  std::erase_if(lagging, [&](TensorId tensor) { return std::ranges::count(prompt, tensor) != 0; });
  return {prompt, lagging};
}

} // namespace

Statement measure(Context& context, TensorId interval) {
  const Interval& range = *context.program[interval].interval();
  return {.kind = Statement::Kind::Measure,
          .tensor = interval,
          .exprs = {closedValue(context, range.begin), closedValue(context, range.end)}};
}

Statement allocate(TensorId tensor) {
  return {.kind = Statement::Kind::Allocate, .tensor = tensor};
}

Statements planValues(Context& context, TensorId tensor, std::vector<Job> jobs, const Exprs& slice,
                      bool definesAbsent) {
  const Catalogue& catalogue = context.catalogue;
  const Layout& layout = catalogue.layouts.at(tensor);
  const Reducer reducer = context.program[tensor].combine;
  const bool isAlone = jobs.size() == 1;
  definesAbsent = definesAbsent || (context.isZeroWhenAbsent(tensor) && layout.filter != always());
  if (reducer == Reducer::Sum) {
    std::erase_if(jobs, addsNothing);
    for (Job& job : jobs)
      job = withOpenSum(catalogue, job);
  }
  const size_t covering = definesAbsent || layout.filter == never() ? 0
                          : isAlone                                 ? jobs.size()
                                    : putCoverFirst(catalogue, tensor, slice.size(), jobs);
  Statements statements;
  bool needsFilling = covering == 0;
  for (Job& job : jobs) {
    for (size_t level = 0; level < slice.size(); ++level)
      job = atSlice(job, layout.modes[level].axes.front(), slice[level]);
    const bool isFirst = &job < jobs.data() + covering;
    if (job.value.is(Op::Normalise)) {
      needsFilling = true;
      append(statements, planRanking(context, job));
      continue;
    }
    Kernel kernel = valueKernel(context, job, isFirst ? Writing::First : Writing::Adding);
    needsFilling = needsFilling || (isFirst && kernel.action != Kernel::Action::Assign);
    if (kernel.action != Kernel::Action::Decide)
      statements.push_back(run(context, std::move(kernel)));
  }
  if (needsFilling)
    statements.insert(statements.begin(), fill(tensor, identityOf(reducer), slice));
  return statements;
}

Statements planExtremal(Context& context, const Cycle& cycle) {
  Catalogue& catalogue = context.catalogue;
  const Stratum& stratum = cycle.stratum;
  Statements statements;
  Statement close{.kind = Statement::Kind::Close, .partners = stratum.tensors};
  close.heedsMaxRounds = !gainsRepeat(catalogue, stratum);
  close.number = context.plan.addMessage(
      placeOfCycle(catalogue, stratum),
      fmt::format("{} still improves after {{}} rounds{}", namesOf(context.program, stratum.tensors),
                  close.heedsMaxRounds ? " (--max-rounds sets the limit)"
                                       : ", more than it has elements: some cycle improves it without end, as a "
                                         "negative one does under 'min='"),
      "i");
  std::map<TensorId, TensorId> changed;
  for (const TensorId tensor : stratum.tensors) {
    const std::vector<Index>& axes = catalogue.layouts.at(tensor).axes;
    changed[tensor] = catalogue.addRelation(axes, catalogue.presenceAt(tensor, variables(axes)), tensor, "Changed");
    catalogue.sizes[changed[tensor]].elements = catalogue.elements(tensor);
    context.atom({changed[tensor], TrieUse::Role::Delta, context.axisOrder(changed[tensor])}, {}, 0);
    close.tensors.push_back(changed[tensor]);
    append(statements, {allocate(tensor), fill(tensor, NAN)});
  }
  context.growing = {close.tensors.begin(), close.tensors.end()};
  for (const TensorId tensor : stratum.tensors)
    for (const Job& job : std::vector(catalogue.jobs[tensor])) {
      std::set<Expr> reads;
      const std::function<void(const Expr&)> collect = [&](const Expr& part) {
        if (part.is(Op::Access) && stratum.contains(part->tensor))
          reads.insert(part);
        if (!part.is(Op::Present))
          std::ranges::for_each(part->operands, collect);
      };
      collect(job.value);
      Job variant = job;
      variant.guard = simplified(job.guard, Facts(catalogue));
      if (reads.empty() && variant.guard != never())
        statements.push_back(run(context, improvingKernel(context, variant, changed[tensor], always())));
      for (const Expr& read : variant.guard != never() ? reads : std::set<Expr>()) {
        const Expr given = catalogue.presenceAt(read->tensor, read->operands);
        variant.guard = asDelta(context.program.access(changed[read->tensor], read->operands)) *
                        simplified(job.guard, Facts(Facts(catalogue), given));
        for (const Expr& other : reads)
          if (other != read)
            variant.guard = variant.guard * truthOf(binary(Op::Equal, other, other));
        close.body.push_back(run(context, improvingKernel(context, variant, changed[tensor], given)));
      }
    }
  context.growing.clear();
  statements.push_back(std::move(close));
  return statements;
}

Statements planNumericFixpoint(Context& context, const Cycle& cycle) {
  Catalogue& catalogue = context.catalogue;
  Statements statements;
  Statement settle{.kind = Statement::Kind::Settle};
  settle.number = context.plan.addMessage(
      placeOfCycle(catalogue, cycle.stratum),
      fmt::format("{} reached no finite fixpoint in {{}} rounds (--max-rounds and --tolerance set the limits)",
                  namesOf(context.program, cycle.stratum.tensors)),
      "i");
  constexpr double usualRounds = 100;
  context.repetitions *= usualRounds;
  const auto compute = [&](TensorId tensor, bool lags) {
    TensorId written = tensor;
    append(statements, {allocate(tensor), fill(tensor, 0)});
    if (lags) {
      written = catalogue.addValues(tensor, "Next", catalogue.layouts.at(tensor), context.program[tensor].combine);
      statements.push_back(allocate(written));
      settle.tensors.push_back(tensor);
      settle.partners.push_back(written);
    }
    std::vector<Job> jobs = catalogue.jobs[tensor];
    for (Job& job : jobs)
      job.target = written;
    append(settle.body, planValues(context, written, jobs, {}, lags));
  };
  const auto [prompt, lagging] = orderRound(catalogue, cycle);
  for (const auto* tensors : {&prompt, &lagging})
    for (const TensorId tensor : *tensors) {
      compute(cycle.flags.at(tensor), tensors == &lagging);
      if (!context.program[tensor].isRelation)
        compute(tensor, tensors == &lagging);
    }
  context.repetitions /= usualRounds;
  statements.push_back(std::move(settle));
  return statements;
}

} // namespace tl::plan
