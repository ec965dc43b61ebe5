// The part of a program that a training step computes.
#pragma once

#include "ir/equations/reach.h"
#include "ir/learning/activity.h"

namespace tl::ir {

using Renaming = std::map<TensorId, TensorId>;

/// `expr` with another tensor in place of the one that it names itself, if it has one.
Expr renamed(const Expr& expr, const Renaming& renaming);

/// Copies the tensors between `state` or a dropout and `loss`, with dropout active and keyed by `step`. Only a step
/// reads the copies, so a batch can be pushed through them. Gives the copy of each.
Renaming copyForStep(Program& program, TensorId loss, const TensorSet& state, const Expr& step);

/// Adds a tensor like `original`, with no equation, and subject to the same checks.
TensorId addCopy(Program& program, TensorId original, const std::string& prefix);

void removeDropout(Program& program);

} // namespace tl::ir
