#include "ir/plan/gathers.h"

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

/// Whether the step runs through the last level of a numbered trie, whose tuples lie end to end.
bool endsNumberedTrie(const Plan& plan, const Step& step) {
  if ((step.kind != Step::Kind::Scan && step.kind != Step::Kind::Rows) || step.atoms.size() != 1)
    return false;
  const TrieUse& trie = plan.tries[size_t(step.atoms.front()->integer)];
  return trie.isNumbered && step.atoms.front()->operands.size() == trie.order.size();
}

bool scansLevelAbove(const Step& outer, const Expr& atom, size_t level) {
  return outer.kind == Step::Kind::Scan && !outer.isSplit && outer.atoms.size() == 1 &&
         outer.atoms.front()->integer == atom->integer &&
         std::ranges::equal(outer.atoms.front()->operands, std::span(atom->operands).first(level));
}

/// A sum of about one term is not worth a loop of its own inside the one that adds it to the target.
void openShortSum(Kernel& kernel) {
  Nest& outer = kernel.nests.front();
  const auto isScan = [](const Step& step) { return step.kind == Step::Kind::Scan; };
  if (kernel.action != Kernel::Action::Combine || !outer.value.is(Op::Reduce) ||
      outer.value->reducer != kernel.reducer || !std::ranges::all_of(outer.steps, [&](const Step& step) {
        return isScan(step) || step.kind == Step::Kind::Within;
      }))
    return;
  Nest& inner = kernel.nests[size_t(outer.value->integer)];
  double terms = 1;
  for (const Step& step : inner.steps)
    terms *= step.iterations;
  if (terms >= 2 || !std::ranges::all_of(inner.steps, isScan))
    return;
  outer.steps.insert(outer.steps.end(), inner.steps.begin(), inner.steps.end());
  outer.value = std::exchange(inner, {}).value;
}

/// The end of a short row is hard to predict, and costs more than its tuples.
void flattenScans(const Plan& plan, std::vector<Step>& steps) {
  constexpr double shortRow = 12;
  for (size_t position = 1; position < steps.size(); ++position) {
    Step flat = steps[position];
    if (flat.kind != Step::Kind::Scan || flat.isSplit || !endsNumberedTrie(plan, flat))
      continue;
    flat.kind = Step::Kind::Rows;
    flat.given = flat.atoms.front()->operands.size() - 1;
    while (position > 0 && flat.given > 0 && flat.iterations < shortRow &&
           scansLevelAbove(steps[position - 1], flat.atoms.front(), flat.given)) {
      steps.erase(steps.begin() + std::ptrdiff_t(position--));
      flat.iterations *= steps[position].iterations;
      --flat.given;
      steps[position] = flat;
    }
  }
}

/// `jumping` are the indices that the step gives values in no order of their own.
void addPrefetch(const Context& context, Step& step, const IndexSet& jumping, const Expr& access) {
  constexpr double nearBytes = 2e6;
  constexpr double lineBytes = 64;
  constexpr double mostLines = 8;
  const std::vector<Mode>& modes = context.catalogue.layouts.at(access->tensor).modes;
  if (modes.size() < 2 || modes.front().axes.size() != 1)
    return;
  const Expr& position = access[modes.front().axes.front()];
  const double bytes = context.catalogue.elements(access->tensor) * context.program.precision / 8;
  if (!position.is(Op::Index) || !jumping.contains(position->index()) || bytes < nearBytes)
    return;
  const double lines = bytes / context.catalogue.elements(modes.front().relation) / lineBytes;
  const Prefetch prefetch{ir::access(access->tensor, Type::Real, {position}),
                          unsigned(std::min(mostLines, std::ceil(lines)))};
  if (std::ranges::count(step.prefetches, prefetch.slice, &Prefetch::slice) == 0)
    step.prefetches.push_back(prefetch);
}

bool isPacked(const Kernel& kernel, const Expr& access) {
  return std::ranges::any_of(kernel.nests.front().steps, [&](const Step& step) {
    return step.kind == Step::Kind::Pack && containsIf(step.expr, [&](const Expr& part) { return part == access; });
  });
}

void addPrefetches(const Context& context, const Kernel& kernel, Nest& nest) {
  for (size_t position = 0; position < nest.steps.size(); ++position) {
    Step& step = nest.steps[position];
    if (!endsNumberedTrie(context.plan, step) || step.tile.lanes > 1)
      continue;
    const IndexSet jumping = step.binds() - step.atoms.front()[0]->free;
    const std::function<void(const Expr&)> note = [&](const Expr& part) {
      if (part.is(Op::Reduce))
        visit(kernel.nests[size_t(part->integer)], 0, note);
      else if (isRealAccess(part) && !isPacked(kernel, part))
        addPrefetch(context, step, jumping, part);
    };
    visit(nest, position + 1, note);
    note(kernel.target);
  }
}

} // namespace

void tuneGathers(Context& context) {
  using Action = Kernel::Action;
  for (Kernel& kernel : context.plan.kernels) {
    if (kernel.isSlight ||
        (kernel.action != Action::Assign && kernel.action != Action::Combine && kernel.action != Action::Total))
      continue;
    openShortSum(kernel);
    for (Nest& nest : kernel.nests) {
      flattenScans(context.plan, nest.steps);
      addPrefetches(context, kernel, nest);
    }
  }
}

} // namespace tl::plan
