#include "ir/plan/kernels.h"

#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"
#include "ir/plan/nests.h"
#include "ir/plan/sharing.h"

namespace tl::plan {
namespace {

IndexSet givenIndices(const Context& context) {
  return context.clocks | IndexSet(context.keys.begin(), context.keys.end());
}

/// The loops of a kernel that does one thing for each combination of values, with no tile.
class PlainKernel {
public:
  PlainKernel(Context& context, const Job& job, Join goal, const Exprs& reals, bool trustsRanges = true)
      : writer(context, job.target, job.location), outer(context.catalogue, trustsRanges),
        progress(writer.start(findLoops(context, withIndices(context, job, std::move(goal)), job.guard,
                                        modesIn(context.catalogue, reals), job.target),
                              reals, false)),
        nest(writer, progress, {givenIndices(context), {}, &outer, &outer}) {}

  void bindAll() {
    for (const Binder& binder : progress.loops.order.binders)
      nest.bind(binder);
    for (const Dimension& dimension : progress.loops.dimensions)
      nest.loop(dimension, {});
    nest.finish();
  }
  Exprs lowered(const Exprs& exprs) {
    Exprs results;
    for (const Expr& expr : exprs)
      results.push_back(writer.value(substitute(expr, progress.loops.solved), nest.scope));
    return results;
  }
  Kernel finish(Kernel::Action action) {
    writer.kernel.action = action;
    writer.kernel.nests.front() = std::move(nest.nest);
    double count = progress.loops.order.count();
    for (const Dimension& dimension : progress.loops.dimensions)
      count *= dimension.length;
    writer.kernel.work = 2 * progress.loops.order.cost + count * (3 + writer.tiling.cycles / 3);
    return std::move(writer.kernel);
  }

  KernelWriter writer;
  Facts outer;
  Progress progress;
  NestWriter nest;

private:
  static Join withIndices(const Context& context, const Job& job, Join goal) {
    goal.known = givenIndices(context);
    goal.head = freeIndices(job.indices);
    goal.unknown = job.guard->free | goal.head;
    return goal;
  }
};

bool isSimple(const Expr& index) {
  return index->operands.empty();
}

/// Whether the binders do no more than take the next columns of one atom to the last of the head.
bool onlyCarry(const PlainKernel& plain, std::span<const Binder> binders, const Exprs& head) {
  if (binders.size() > head.size() || !plain.progress.pending.empty())
    return false;
  const Exprs& atoms = plain.progress.loops.join.atoms;
  auto column = head.end() - std::ssize(binders);
  for (const Binder& binder : binders) {
    const auto usesIndex = [&](const Expr& expr) { return expr.uses(binder.index); };
    if (binder.kind != Step::Kind::Scan || binder.sources.size() != 1 || binder.sources != binders.front().sources ||
        *column++ != variable(binder.index) || std::ranges::count_if(head, usesIndex) != 1 ||
        std::ranges::count_if(atoms, usesIndex) != 1)
      return false;
  }
  const Expr source = plain.nest.sourcesOf(binders.front()).front();
  // One level is a set of keys, whatever lies below them.
  return binders.size() == 1 ||
         source->operands.size() + binders.size() - 1 == plain.writer.context.program[source->tensor].rank();
}

} // namespace

Statement run(Context& context, Kernel kernel) {
  addGauges(context, kernel);
  context.plan.kernels.push_back(std::move(kernel));
  return {.kind = Statement::Kind::Run, .number = uint32_t(context.plan.kernels.size() - 1)};
}

Kernel ruleKernel(Context& context, const Job& rule, bool checksKnown) {
  const std::vector<uint32_t> order = context.writtenOrder(rule.target);
  Join goal{.isBoolean = true, .leafCost = 3};
  for (const uint32_t axis : order)
    goal.headOrder.push_back(rule.indices[axis]);
  PlainKernel plain(context, rule, goal, {rule.guard});
  NestWriter& nest = plain.nest;
  Kernel& kernel = plain.writer.kernel;
  const auto headIn = [&](TrieUse::Role role, size_t length) {
    Exprs indices = rule.indices;
    for (const uint32_t axis : std::span(order).first(std::min(length, order.size())))
      indices[axis] = plain.writer.value(indices[axis], nest.scope);
    return context.atom({rule.target, role, order}, indices, length);
  };
  size_t length = SIZE_MAX;
  const std::vector<Binder>& binders = plain.progress.loops.order.binders;
  for (const Binder& binder : binders) {
    if (kernel.settledAfter == SIZE_MAX && isSubset(freeIndices(rule.indices), nest.scope.bound)) {
      if (checksKnown && std::ranges::all_of(rule.indices, isSimple)) {
        nest.test(negation(headIn(TrieUse::Role::Known, length)));
        checksKnown = false;
      }
      kernel.settledAfter = nest.nest.steps.size();
    }
    const std::span<const Binder> rest(&binder, &binders.back() + 1);
    const bool hasLoop = std::ranges::any_of(nest.nest.steps, &Step::isLoop);
    if ((hasLoop || (rest.size() == 1 && std::ranges::all_of(rule.indices, isSimple))) &&
        onlyCarry(plain, rest, goal.headOrder)) {
      Node source = *nest.sourcesOf(binder).front();
      source.operands.pop_back();
      kernel.source = Expr(std::move(source));
      length = order.size() - rest.size();
      break;
    }
    nest.bind(binder);
  }
  nest.finish();
  // An empty row costs a queue less than the branch that would skip it.
  if (std::vector<Step>& steps = nest.nest.steps; !context.keys.empty() && !checksKnown && length == 0 &&
                                                  !steps.empty() && steps.back().kind == Step::Kind::Test &&
                                                  steps.back().expr == kernel.source)
    steps.pop_back();
  kernel.fresh = headIn(TrieUse::Role::Fresh, length);
  kernel.known = checksKnown ? headIn(TrieUse::Role::Known, length) : never();
  Kernel result = plain.finish(length == SIZE_MAX ? Kernel::Action::Insert : Kernel::Action::InsertAll);
  if (context.keys.empty())
    shareRule(result);
  return result;
}

Kernel improvingKernel(Context& context, const Job& job, TensorId changed, const Expr& given) {
  const Expr target = context.program.access(job.target, job.indices);
  PlainKernel plain(context, job, {}, {job.value, target});
  plain.bindAll();
  const Substitution& solved = plain.progress.loops.solved;
  const Facts facts(*plain.nest.scope.ensured, substitute(given, solved));
  const Scope scope{plain.nest.scope.bound, {}, &facts, &facts};
  Kernel& kernel = plain.writer.kernel;
  plain.nest.nest.value = plain.writer.present(substitute(job.value, solved), scope);
  kernel.target = plain.writer.element(target, scope);
  kernel.fresh = context.atom({changed, TrieUse::Role::Fresh, context.axisOrder(changed)}, kernel.target->operands);
  kernel.reducer = context.program[job.target].combine;
  return plain.finish(Kernel::Action::Improve);
}

Kernel listingKernel(Context& context, const Job& job, Kernel::Action action, uint32_t number, const Expr& target) {
  PlainKernel plain(context, job, {.isBoolean = action != Kernel::Action::Emit}, {job.value, job.guard, target},
                    action != Kernel::Action::Fault);
  plain.bindAll();
  Kernel& kernel = plain.writer.kernel;
  const Substitution& solved = plain.progress.loops.solved;
  plain.nest.nest.value = plain.writer.present(substitute(job.value, solved), plain.nest.scope);
  kernel.arguments = plain.lowered(job.indices);
  kernel.number = number;
  if (target != always())
    kernel.target = plain.writer.element(target, plain.nest.scope);
  return plain.finish(action);
}

Expr closedValue(Context& context, const Expr& expr) {
  const Facts facts(context.catalogue);
  return KernelWriter(context, {}, {}).value(expr, {context.clocks, {}, &facts, &facts});
}

Job substituted(const Job& job, const Index& index, const Expr& value) {
  const Substitution change{{index, value}};
  return {job.target, substitute(job.indices, change), substitute(job.guard, change), substitute(job.value, change),
          job.location};
}

Job atSlice(Job job, size_t axis, const Expr& position) {
  const Expr equality = binary(Op::Equal, job.indices[axis], position);
  job.indices[axis] = position;
  for (const Index& index : equality[0]->free - position->free)
    if (const auto value = solutionFor(index, equality))
      return substituted(job, index, *value);
  job.guard = job.guard * equality;
  return job;
}

} // namespace tl::plan
