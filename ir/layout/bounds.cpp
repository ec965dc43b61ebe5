#include "ir/layout/bounds.h"

#include "ir/equations/presence.h"

#include <numeric>

namespace tl::ir {
namespace {

Exprs partsOf(Function extreme, const Expr& expr) {
  if (!expr.is(Op::Call) || expr->function != extreme)
    return {expr};
  Exprs parts = partsOf(extreme, expr[0]);
  std::ranges::copy(partsOf(extreme, expr[1]), std::back_inserter(parts));
  return parts;
}

Expr extremeOf(Function extreme, const Exprs& parts) {
  const std::set<Expr> sorted(parts.begin(), parts.end());
  return std::accumulate(std::next(sorted.begin()), sorted.end(), *sorted.begin(),
                         [extreme](const Expr& a, const Expr& b) { return call(extreme, {a, b}); });
}

} // namespace

std::optional<Affine> combination(int64_t a, const Affine& first, int64_t b, const Affine& second) {
  Affine sum;
  // The limits are symmetric, so that a result can be negated.
  const auto addTo = [](int64_t& total, int64_t scale, int64_t value) {
    return !__builtin_mul_overflow(scale, value, &value) && !__builtin_add_overflow(total, value, &total) &&
           total > -INT64_MAX && total < INT64_MAX;
  };
  for (const auto& [scale, form] : {std::pair(a, &first), std::pair(b, &second)}) {
    if (!addTo(sum.constant, scale, form->constant))
      return std::nullopt;
    for (const auto& [term, coefficient] : form->terms)
      if (!addTo(sum.terms[term], scale, coefficient))
        return std::nullopt;
  }
  std::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
  return sum;
}

std::vector<Affine> inequalitiesOf(const Expr& condition) {
  if (!isComparison(condition) || condition.is(Op::NotEqual) || condition->type != Type::Condition ||
      condition[0]->type != Type::Integer)
    return {};
  auto gap = combination(1, Affine::of(condition[1]), -1, Affine::of(condition[0]));
  if (!gap)
    return {};
  if (condition.is(Op::Equal))
    return {*gap, *combination(-1, *gap, 0, {})};
  gap->constant -= condition.is(Op::Less) ? 1 : 0;
  return {*gap};
}

Expr nonNegative(const Affine& form) {
  Affine less;
  Affine more;
  for (const auto& [term, coefficient] : form.terms)
    (coefficient < 0 ? less : more).terms[term] = std::abs(coefficient);
  if (less.terms.empty())
    less.constant = -form.constant;
  else
    more.constant = form.constant + 1;
  return binary(less.terms.empty() ? Op::LessEqual : Op::Less, less.toExpr(), more.toExpr());
}

Affine complementOf(const Affine& form) {
  Affine complement{form.terms, ~form.constant};
  for (auto& term : complement.terms)
    term.second = -term.second;
  return complement;
}

std::optional<int64_t> coefficientOf(const Affine& form, const Index& index) {
  int64_t found = 0;
  for (const auto& [term, coefficient] : form.terms)
    if (term.uses(index)) {
      if (!term.is(Op::Index))
        return std::nullopt;
      found = coefficient;
    }
  return found;
}

Expr inInterval(const Expr& value, const Interval& interval) {
  Exprs conditions;
  for (const Expr& begin : partsOf(Function::Max, interval.begin))
    conditions.push_back(binary(Op::LessEqual, begin, value));
  for (const Expr& end : partsOf(Function::Min, interval.end))
    conditions.push_back(binary(Op::Less, value, end));
  return multiply(conditions);
}

bool Bounds::add(const Expr& condition, const Index& index) {
  std::vector<Affine> forms = inequalitiesOf(condition);
  for (Affine& form : forms) {
    const int64_t coefficient = coefficientOf(form, index).value_or(0);
    if (coefficient == 0)
      return false;
    form.terms.erase(variable(index));
    const Expr quotient = binary(Op::FloorDivide, form.toExpr(), integer(std::abs(coefficient)));
    if (coefficient > 0)
      lower.push_back(gathered(negate(quotient)));
    else
      upper.push_back(gathered(quotient + integer(1)));
  }
  return !forms.empty();
}

Interval Bounds::interval() const {
  return {extremeOf(Function::Max, lower), extremeOf(Function::Min, upper)};
}

Bounds boundsOn(const Index& index, const Exprs& conditions, const IndexSet& known) {
  Bounds bounds;
  const auto isKnown = [&](const Index& other) { return other == index || known.contains(other); };
  for (const Expr& condition : conditions)
    if (condition.uses(index) && std::ranges::all_of(condition->free, isKnown))
      bounds.add(condition, index);
  return bounds;
}

std::optional<Expr> solutionFor(const Index& index, const Expr& condition) {
  if (!condition.is(Op::Equal) || condition->type != Type::Condition ||
      condition[0].uses(index) == condition[1].uses(index))
    return std::nullopt;
  const size_t side = condition[0].uses(index) ? 0 : 1;
  const auto solved = solve(condition[side], condition[1 - side], condition->free - IndexSet{index});
  if (!solved)
    return std::nullopt;
  return condition[side].is(Op::Index) ? solved->second : gathered(solved->second);
}

} // namespace tl::ir
