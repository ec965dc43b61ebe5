// Where a real tensor's elements are. Relations are the only structure that is known only at run time: a real tensor is
// a flat array over a product of relations and intervals.
#pragma once

#include "ir/equations/program.h"

namespace tl::ir {

/// One factor of the product: an interval, or a relation whose tuples are numbered in sorted order.
struct Mode {
  TensorId relation{};
  /// The tensor's axis for each of the relation's.
  std::vector<size_t> axes;

  Exprs select(const Exprs& indices) const {
    Exprs selected;
    for (const size_t axis : axes)
      selected.push_back(indices[axis]);
    return selected;
  }
  bool operator==(const Mode&) const = default;
};

struct Layout {
  /// An index for each axis, in which `filter` is written.
  std::vector<Index> axes;
  /// Outermost first; each axis is in one.
  std::vector<Mode> modes;
  /// Which elements of the product are present. The others' values are undefined.
  Expr filter;

  /// If not 0, a power of two: only this many slices of the first mode are kept, in a ring, and then the `pinned` ones.
  int64_t window = 0;
  Exprs pinned;
};

/// An equation with its presence spelled out: wherever `guard` holds, `value` is present and goes to `target`. A guard
/// is made of stored relations, comparisons of indices, and `Present` of a comparison of reals, which means that it is
/// true.
struct Job {
  TensorId target{};
  Exprs indices;
  Expr guard;
  /// Unused for a relation.
  Expr value;
  Location location;
};

/// The condition that a comparison of reals is true.
inline Expr truthOf(const Expr& comparison) {
  return present(comparison);
}
inline bool isTruth(const Expr& condition) {
  return condition.is(Op::Present) && !condition[0].is(Op::Access);
}
inline bool isAtom(const Expr& condition) {
  return condition.is(Op::Access) && condition->type == Type::Condition;
}
inline bool isRealAccess(const Expr& expr) {
  return expr.is(Op::Access) && expr->type != Type::Condition;
}

} // namespace tl::ir
