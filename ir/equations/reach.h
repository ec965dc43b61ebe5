// What tensors depend on, however indirectly, and what depends on them. A cycle counts as a whole, with its stop.
#pragma once

#include "ir/equations/program.h"

namespace tl::ir {

/// `sources` and all that depends on them.
std::set<TensorId> dependentsOf(const Program& program, std::set<TensorId> sources);

/// `roots` and all that they depend on, without looking behind the tensors that are `given`.
std::set<TensorId> neededFor(const Program& program, std::set<TensorId> roots, const std::set<TensorId>& given = {});

/// Removes `training` unless one of `roots` depends on what it changes.
void dropNeedlessTraining(Program& program, const std::set<TensorId>& roots);

} // namespace tl::ir
