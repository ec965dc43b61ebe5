// Products with a matrix for each group of a relation's tuples, as in `Y[r, y, i] = S(r, y) X[y, j] W[r, i, j]`.
#pragma once

#include "ir/plan/loops.h"

namespace tl::plan {

/// Like `findLoops`. If the job is such a product, the join only finds the groups, and counts their indices as its
/// head. The members of a group are then a dimension, so that a tile of them shares each read of the matrix,
/// or a sum over them that makes the matrix is cut into blocks.
Loops findLoopsOfGroups(Context& context, const Join& goal, const Job& job, const std::set<TensorId>& modes);

} // namespace tl::plan
