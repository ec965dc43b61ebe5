// How a kernel is split among threads.
#pragma once

#include "ir/plan/context.h"

namespace tl::plan {

/// Splits the best of the outer nest's loops for which `isSafe` holds, if any.
void shareLoop(Kernel& kernel, const std::function<bool(const Step&)>& isSafe);
/// Splits any loop of a kernel whose chunks each reduce to a result of their own.
void shareReduction(Kernel& kernel);
/// The same for one that no loop divides by elements, if its chunks can work on copies of the target.
void shareScatter(const Context& context, Kernel& kernel);
/// Splits a rule's first loop. If that has fewer values than there are chunks, they share the second too.
void shareRule(Kernel& kernel);
/// Notes the sizes that the kernel's work grows with, so that threads are used or not by the data at hand.
void addGauges(const Context& context, Kernel& kernel);

} // namespace tl::plan
