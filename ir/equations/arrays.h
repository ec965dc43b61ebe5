#pragma once

#include "ir/equations/program.h"

namespace tl::ir {

/// Whether each is an index, and no two are the same.
bool arePlainIndices(const Exprs& positions);

/// The real tensors that are certain to be present on the whole box of their ranges.
std::set<TensorId> arraysOf(const Program& program);

} // namespace tl::ir
