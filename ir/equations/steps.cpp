#include "ir/equations/steps.h"

#include "ir/equations/presence.h"

#include <algorithm>

namespace tl::ir {

bool readsCycle(const Stratum& cycle, const Expr& expr) {
  return containsIf(expr, [&](const Expr& part) { return part.is(Op::Access) && cycle.contains(part->tensor); });
}

std::vector<size_t> steppedAxesOf(const Stratum& cycle, TensorId tensor) {
  std::vector<size_t> axes;
  for (const Stratum* level = &cycle; level->kind == Stratum::Kind::Recurrence;) {
    axes.push_back(level->stepping.at(tensor).axis);
    level = &*std::ranges::find_if(level->inner, [&](const Stratum& inner) { return inner.contains(tensor); });
  }
  return axes;
}

std::optional<Expr> rangeOfSteps(const Stratum& cycle, const Equation& equation, size_t axis) {
  const Expr& step = equation.indices[axis];
  Exprs conditions = factorsOf(equation.body);
  std::erase_if(conditions, [&](const Expr& factor) {
    return factor->type != Type::Condition || factor->free.empty() || !isSubset(factor->free, step->free) ||
           readsCycle(cycle, factor);
  });
  const Expr range = multiply(conditions);
  if (containsOp(step, Op::Access) || !isSubset(step->free, boundIndices(range)))
    return std::nullopt;
  return range;
}

bool hasFixedSteps(const Stratum& cycle, const Equation& equation) {
  return std::ranges::all_of(steppedAxesOf(cycle, equation.target), [&](size_t axis) {
    const auto limitsSteps = [&](const Expr& factor) {
      return overlaps(factor->free, equation.indices[axis]->free) && !readsCycle(cycle, factor);
    };
    return rangeOfSteps(cycle, equation, axis) ||
           std::ranges::none_of(factorsOf(presenceOf(equation.body)), limitsSteps);
  });
}

} // namespace tl::ir
