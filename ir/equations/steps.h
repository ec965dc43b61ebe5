// The steps at which an equation of a recurrence is applied.
#pragma once

#include "ir/equations/strata.h"

#include <optional>

namespace tl::ir {

bool readsCycle(const Stratum& cycle, const Expr& expr);

/// The tensor's axes that the cycle and the recurrences within it step through, outermost first.
std::vector<size_t> steppedAxesOf(const Stratum& cycle, TensorId tensor);

/// The equation's conditions on nothing but the step that it writes on `axis`, if they give that step a range. The
/// last step follows from them alone, so that it is the same for any part of the other axes.
std::optional<Expr> rangeOfSteps(const Stratum& cycle, const Equation& equation, size_t axis);

/// Whether the steps that the equation writes follow from their range and the cycle, and from no other data.
bool hasFixedSteps(const Stratum& cycle, const Equation& equation);

} // namespace tl::ir
