#include "ir/plan/sharing.h"

#include "ir/layout/bounds.h"

#include <cmath>

namespace tl::plan {

void shareLoop(Kernel& kernel, const std::function<bool(const Step&)>& isSafe) {
  bool makesSymbols = false;
  // Symbols get their ids in the order in which they are made, and a C function need not be safe for threads.
  visit(kernel,
        [&](const Expr& part) { makesSymbols = makesSymbols || part.is(Op::Concatenate) || part.is(Op::Extern); });
  if (makesSymbols)
    return;
  Step* best = nullptr;
  bool repeatsWork = false;
  bool bestRepeatsWork = false;
  std::vector<Step>& steps = kernel.nests.front().steps;
  for (Step& step : std::span(steps).first(std::min(steps.size(), kernel.settledAfter))) {
    if (step.isLoop() && isSafe(step) && (best == nullptr || step.iterations > best->iterations)) {
      best = &step;
      bestRepeatsWork = repeatsWork;
      if (step.iterations >= 8 || (step.isConstant() && std::fmod(step.iterations, 2) == 0))
        break;
    }
    repeatsWork = repeatsWork || step.kind == Step::Kind::Pack || (step.isLoop() && !isSafe(step));
  }
  if (best == nullptr || (best->isConstant() && best->iterations < 2))
    return;
  best->isSplit = true;
  // A chunk that repeats work must be large enough to repay it.
  constexpr double leastIterations = 64;
  const bool isCoarse = bestRepeatsWork && best->iterations < 4 * leastIterations;
  kernel.sharing = isCoarse ? runtime::Sharing::Coarse : runtime::Sharing::Fine;
  kernel.parts = bestRepeatsWork      ? uint64_t(best->iterations / leastIterations)
                 : best->isConstant() ? uint64_t(best->iterations)
                                      : UINT32_MAX;
}

void shareReduction(Kernel& kernel) {
  using runtime::Sharing;
  shareLoop(kernel, [](const Step&) { return true; });
  if (kernel.sharing != Sharing::Never)
    kernel.sharing =
        std::array{Sharing::Fine, Sharing::FineProduct, Sharing::FineMin, Sharing::FineMax}[size_t(kernel.reducer)];
}

void shareScatter(const Context& context, Kernel& kernel) {
  // A recurrence reads the tensor that it writes, and a block has its thread to itself.
  if (kernel.action != Kernel::Action::Combine || kernel.sharing != runtime::Sharing::Never ||
      !context.blocks.empty() || !context.clocks.empty())
    return;
  shareReduction(kernel);
  kernel.needsCopies = kernel.sharing != runtime::Sharing::Never;
  constexpr double plainlyWorthIt = 1e6;
  kernel.work = context.options.isEager && kernel.needsCopies ? std::max(kernel.work, plainlyWorthIt) : kernel.work;
}

void shareRule(Kernel& kernel) {
  shareLoop(kernel, [](const Step&) { return true; });
  std::vector<Step*> loops;
  std::vector<Step>& steps = kernel.nests.front().steps;
  for (Step& step : std::span(steps).first(std::min(steps.size(), kernel.settledAfter)))
    if (step.isLoop())
      loops.push_back(&step);
  // Each chunk would repeat an intersection.
  const auto isPlainScan = [](const Step* step) { return step->kind == Step::Kind::Scan && step->atoms.size() == 1; };
  if (kernel.sharing == runtime::Sharing::Never)
    return;
  kernel.parts = isPlainScan(loops.front()) || (loops.front()->isSplit && loops.front()->atoms.size() < 2) ? 256 : 8;
  if (!isPlainScan(loops.front()))
    return;
  for (Step* loop : loops)
    loop->isSplit = loop == loops.front() || (loop == loops[1] && isPlainScan(loop));
}

void addGauges(const Context& context, Kernel& kernel) {
  const auto addGaugesOf = [&](const Nest& nest) {
    bool hasScanned = false;
    for (const Step& step : nest.steps) {
      const bool isFirstScan =
          step.kind == Step::Kind::Scan && &nest == kernel.nests.data() && !std::exchange(hasScanned, true);
      if (step.kind == Step::Kind::Rows || isFirstScan) {
        Node whole = *step.atoms.front();
        whole.operands.clear();
        const bool isDelta = context.plan.tries[size_t(whole.integer)].role == TrieUse::Role::Delta;
        const double expected = context.catalogue.elements(whole.tensor) / (isDelta ? 16 : 1);
        kernel.gauges.emplace_back(Expr(std::move(whole)), std::max(1.0, expected));
      }
      const auto isFixed = [](const Expr& bound) { return bound->free.empty() && !containsOp(bound, Op::Whole); };
      if (step.kind == Step::Kind::Count && !step.isConstant() && std::ranges::all_of(step.lower, isFixed) &&
          std::ranges::all_of(step.upper, isFixed)) {
        const Interval range = Bounds{step.lower, step.upper}.interval();
        kernel.gauges.emplace_back(range.end - range.begin, context.catalogue.lengthOf(range));
      }
    }
  };
  addGaugesOf(kernel.nests.front());
  if (kernel.nests.size() > 1)
    addGaugesOf(kernel.nests.back());
  const double slightWork = context.options.compileTimeCounts ? 100'000 : kernel.gauges.empty() ? 20 : 0;
  // Guesses at recursion can be far out.
  kernel.isSlight = kernel.work * context.repetitions * (context.growing.empty() ? 1 : 1000) < slightWork;
}

} // namespace tl::plan
