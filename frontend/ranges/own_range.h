// The values of an index that keep accesses in bounds, as for `x` in `Filter[dx] Image[x+dx]`.
#pragma once

#include "ir/equations/affine.h"

namespace tl::frontend {

/// The values of `index` at which `position` lies in `bounds` for all values of its other indices. Nothing if one of
/// those has no range, or if the position sets no such limit.
std::optional<ir::Interval> keepingInBounds(const ir::Index& index, const ir::Expr& position,
                                            const ir::Interval& bounds,
                                            const std::map<ir::Index, ir::Interval>& ranges);

ir::Interval intersection(const ir::Interval& a, const ir::Interval& b);
/// The least interval that holds both.
ir::Interval spanning(const ir::Interval& a, const ir::Interval& b);
/// Whether that is so for all data.
bool liesInside(const ir::Interval& part, const ir::Interval& whole);

} // namespace tl::frontend
