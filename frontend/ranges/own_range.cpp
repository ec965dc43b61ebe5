#include "frontend/ranges/own_range.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

Expr extremeOf(Function extreme, const Expr& x, const Expr& y) {
  const std::optional<int64_t> difference = constantDifference(x, y);
  if (!difference)
    return call(extreme, {x, y});
  return (*difference > 0) == (extreme == Function::Max) ? x : y;
}

} // namespace

std::optional<Interval> keepingInBounds(const Index& index, const Expr& position, const Interval& bounds,
                                        const std::map<Index, Interval>& ranges) {
  Affine rest = Affine::of(position);
  const auto holdsIndex = [&](const auto& term) { return term.first.uses(index); };
  if (std::ranges::count_if(rest.terms, holdsIndex) != 1)
    return std::nullopt;
  const auto [term, coefficient] = *std::ranges::find_if(rest.terms, holdsIndex);
  const Expr held = term;
  rest.terms.erase(held);
  const std::optional<Image> others = imageOf(rest.toExpr(), ranges);
  if (!others)
    return std::nullopt;
  const Expr least = bounds.begin - others->hull.begin;
  const Expr most = bounds.end - others->hull.end;
  const auto over = [divisor = integer(std::abs(coefficient))](const Expr& value) {
    return binary(Op::FloorDivide, gathered(value), divisor);
  };
  const Interval values{gathered(negate(over(coefficient > 0 ? negate(least) : most))),
                        gathered(over(coefficient > 0 ? most : negate(least)) + integer(1))};
  if (held.is(Op::Index))
    return values;
  if (held.is(Op::FloorDivide) && integerIn(held[1]) > 0)
    return keepingInBounds(index, held[0], {values.begin * held[1], values.end * held[1]}, ranges);
  return std::nullopt;
}

Interval intersection(const Interval& a, const Interval& b) {
  return {extremeOf(Function::Max, a.begin, b.begin), extremeOf(Function::Min, a.end, b.end)};
}

Interval spanning(const Interval& a, const Interval& b) {
  return {extremeOf(Function::Min, a.begin, b.begin), extremeOf(Function::Max, a.end, b.end)};
}

bool liesInside(const Interval& part, const Interval& whole) {
  return constantDifference(part.begin, whole.begin) >= 0 && constantDifference(whole.end, part.end) >= 0;
}

} // namespace tl::frontend
