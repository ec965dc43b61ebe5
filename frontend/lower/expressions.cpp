#include "frontend/lower/expressions.h"

#include "frontend/builtins.h"

namespace tl::frontend {

using namespace ir;
using ast::Joint;
using ast::Kind;

ExpressionLowering::ExpressionLowering(Draft& draft, const ast::Statement& statement, TensorId target)
    : draft(draft), analysis(draft.analysis), statement(statement), target(target), origin(draft.originOf(statement)) {
  const ast::Expr& head = statement.head;
  leftPositions =
      head.is(Kind::Index) ? Exprs{index(head)} : positionsOf(head, statement.kind != ast::Statement::Kind::Query);
  for (const ast::Expr& place : head.operands)
    if (place.isDotted)
      dotted.insert(draft.indices[*place.variable]);
  if (statement.body.isCall("concat"))
    concatenate(statement.body);
}

void ExpressionLowering::checkDotsAreUsed() const {
  for (const ast::Expr& place : statement.head.operands)
    if (place.isDotted && !usedDots)
      throw Error(place.span, "the dot marks '{}' for a normaliser, but the right side has none", place.text)
          .help("remove the dot, or apply softmax, lnorm, normalize, argmax or the like");
}

Expr ExpressionLowering::wholeBody(const ast::Expr& expr) {
  if (!expr.isBuiltin() || !expr.summed.empty() || (expr.text != "grad" && !normaliserNames.find(expr.text)))
    return value(expr);
  const Expr body = expr.text == "grad" ? gradient(expr) : normaliser(expr);
  const bool fitsLeft = body->free == freeIndices(leftPositions) &&
                        std::ranges::none_of(leftPositions, [](const Expr& at) { return containsOp(at, Op::Whole); });
  return fitsLeft || body.is(Op::Access) ? body : stored(body, body->free);
}

Expr ExpressionLowering::value(const ast::Expr& expr) {
  if (expr.is(Kind::Not))
    return negationOf(expr);
  if (&expr == &statement.body && expr.isCall("concat"))
    return value(expr[0]);
  return reduce(Reducer::Sum, indicesOf(expr.summed), unsummed(expr));
}

IndexSet ExpressionLowering::indicesOf(const std::vector<ast::VariableId>& variables) const {
  IndexSet indices;
  for (const ast::VariableId variable : variables)
    indices.insert(draft.indices[variable]);
  return indices;
}

Expr ExpressionLowering::unsummed(const ast::Expr& expr) {
  switch (expr.kind) {
  case Kind::Integer: return integer(expr.integer);
  case Kind::Real: return real(expr.real);
  case Kind::Symbol: return symbol(expr.text);
  case Kind::Index: return index(expr);
  case Kind::Access: return draft.program.access(expr.tensor, positionsOf(expr, false));
  case Kind::Negate: return negate(value(expr[0]));
  case Kind::Power: {
    const Expr base = value(expr[0]);
    return binary(Op::Power, base, value(expr[1]));
  }
  case Kind::Sum: {
    Exprs terms = operandsOf(expr);
    for (size_t at = 0; at < terms.size(); ++at)
      if (expr[at].joint == Joint::Minus)
        terms[at] = negate(terms[at]);
    return add(terms);
  }
  case Kind::Product: return product(expr);
  case Kind::Compare: return comparison(expr);
  case Kind::Reduction: return reduction(expr);
  case Kind::Call: return call(expr);
  default: throw Error(expr.span, "expected a number here");
  }
}

/// Beside an index, a scalar that is an integer counts as one: `x < N` is a mask, and `x % N` is exact.
Exprs ExpressionLowering::operandsOf(const ast::Expr& expr) {
  Exprs operands;
  for (const ast::Expr& operand : expr.operands)
    operands.push_back(value(operand));
  if (std::ranges::none_of(operands,
                           [](const Expr& part) { return part->type == Type::Integer && !part->free.empty(); }))
    return operands;
  for (size_t at = 0; at < operands.size(); ++at)
    if (const auto constant = constantIn(analysis, expr[at], false); constant && constant->isExact)
      operands[at] = integer(*constant->integer);
  return operands;
}

Expr ExpressionLowering::product(const ast::Expr& expr) {
  const Exprs operands = operandsOf(expr);
  Exprs factors;
  bool isNegative = false;
  const auto soFar = [&] {
    const Expr all = multiply(std::exchange(factors, {}));
    return std::exchange(isNegative, false) ? negate(all) : all;
  };
  for (size_t at = 0; at < operands.size(); ++at) {
    const Expr& operand = operands[at];
    if (expr[at].joint != Joint::Plain) {
      const Expr divided = binary(expr[at].joint == Joint::Over ? Op::Divide : Op::Modulo, soFar(), operand);
      factors.push_back(divided);
    } else if (operand.is(Op::Negate) && operand->type == Type::Real) {
      // With its sign outside, a relation is plainly a factor of the whole.
      isNegative = !isNegative;
      factors.push_back(operand[0]);
    } else {
      factors.push_back(operand);
    }
  }
  return soFar();
}

Expr ExpressionLowering::comparison(const ast::Expr& expr) {
  const Exprs sides = operandsOf(expr);
  const Expr result = compared(expr.text, sides[0], sides[1]);
  if (expr.text == "=")
    assignments.insert(result);
  return result;
}

/// Of the indices noted on a negation, the nameless ones are quantified inside it.
Expr ExpressionLowering::negationOf(const ast::Expr& expr) {
  const Expr operand = value(expr[0]);
  const IndexSet noted = indicesOf(expr.summed);
  IndexSet inside = noted;
  std::erase_if(inside, [](const Index& index) { return index.name != "_"; });
  if (operand->type == Type::Condition)
    return reduce(Reducer::Sum, noted - inside, negation(exists(inside, operand)));
  if (isComparison(operand))
    return reduce(Reducer::Sum, noted - inside, binary(Op::Equal, reduce(Reducer::Sum, inside, operand), real(0)));
  throw Error(expr.span, "only a relation or a comparison can be negated")
      .help("write !present(T[i]) for an absent element, or !(x < y) with brackets");
}

Expr ExpressionLowering::index(const ast::Expr& expr) {
  const Index& result = draft.indices[*expr.variable];
  if (!expr.operands.empty() && !expr[0].is(Kind::Name)) {
    draft.declared.push_back({result, count(expr[0], 0), expr.span.through(expr[0].span), target});
  }
  return variable(result);
}

Expr ExpressionLowering::count(const ast::Expr& expr, int64_t least) {
  const Expr result = position(expr);
  if (result->type != Type::Integer || !result->free.empty() || integerIn(result).value_or(least) < least)
    throw Error(expr.span, "this must be one integer, {} or more", least);
  return result;
}

Exprs ExpressionLowering::positionsOf(const ast::Expr& access, bool isWritten) {
  Exprs positions;
  for (const ast::Expr& place : access.operands)
    positions.push_back(place.is(Kind::Slice) ? slice(place, {access.tensor, positions.size()}, isWritten)
                                              : position(place));
  return positions;
}

Expr ExpressionLowering::position(const ast::Expr& expr) {
  if (const std::optional<Constant> constant = constantIn(analysis, expr, true)) {
    if (!constant->integer)
      throw Error(expr.span, "this is {}, but an index or a size must be an integer", constant->real)
          .help("{}", constant->real > -0x1p53 && constant->real < 0x1p53
                          ? "round it with floor(...)"
                          : "a real counts as whole only below 2^53: write the integer's digits");
    return integer(*constant->integer);
  }
  if (expr.is(Kind::LastStep))
    return Expr(Node{.op = Op::LastStep, .type = Type::Integer, .tensor = expr.tensor, .integer = expr.integer});
  if (expr.is(Kind::Negate))
    return negate(position(expr[0]));
  if (!expr.is(Kind::Sum) && !expr.is(Kind::Product)) {
    const Expr result = value(expr);
    return result->type == Type::Symbol ? result : whole(result);
  }
  Exprs parts;
  for (const ast::Expr& operand : expr.operands) {
    const Expr next = position(operand);
    if (operand.joint >= Joint::Over && next == integer(0))
      throw Error(operand.span, "this divides an index by 0");
    if (operand.joint >= Joint::Over)
      parts = {binary(operand.joint == Joint::Over ? Op::FloorDivide : Op::Modulo, multiply(parts), next)};
    else
      parts.push_back(operand.joint == Joint::Minus ? negate(next) : next);
  }
  return expr.is(Kind::Sum) ? add(parts) : multiply(parts);
}

Expr ExpressionLowering::slice(const ast::Expr& expr, AxisRef axis, bool isWritten) {
  std::array<std::optional<int64_t>, 3> parts;
  for (size_t at = 0; at < parts.size(); ++at)
    if (!expr[at].is(Kind::Missing) && !(parts.at(at) = integerIn(position(expr[at]))))
      throw Error(expr[at].span, "the parts of a slice are constant integers");
  const auto& [start, stop, stride] = parts;
  const int64_t step = stride.value_or(1);
  if (step == 0)
    throw Error(expr[2].span, "the step of a slice cannot be 0");
  if (isWritten && (step < 0 || start.value_or(0) < 0 || stop.value_or(0) < 0))
    throw Error(expr.span, "a slice on the left cannot count from the end, which is not known");

  Expr length = integer(INT64_MAX);
  if (!isWritten) {
    draft.ties.push_back({Index::fresh(expr.text, Type::Integer), axis});
    length = draft.measure(Measure::End, draft.ties.back().index);
  }
  const Expr least = integer(step > 0 ? 0 : -1);
  const Expr most = length + least;
  const auto clamped = [&](std::optional<int64_t> bound, const Expr& otherwise) {
    if (!bound)
      return otherwise;
    return *bound < 0 ? ir::call(Function::Max, {length + integer(*bound), least})
                      : ir::call(Function::Min, {integer(*bound), most});
  };
  const Expr first = step > 0 && start >= 0 ? integer(*start) : clamped(start, step > 0 ? least : most);
  const Expr distance = clamped(stop, step > 0 ? most : least) - first;
  const Expr taken = negate(step > 0 ? binary(Op::FloorDivide, negate(distance), integer(step))
                                     : binary(Op::FloorDivide, distance, negate(integer(step))));
  const Index& running = draft.indices[*expr.variable];
  if (!isWritten || stop)
    draft.declared.push_back({running, ir::call(Function::Max, {taken, integer(0)}), expr.span, target, "the slice"});
  // Not folded, since an index that stood alone would share the whole axis's range.
  return Expr(Node{.op = Op::Add, .type = Type::Integer, .operands = {integer(step) * variable(running), first}});
}

void ExpressionLowering::concatenate(const ast::Expr& call) {
  const std::set<ast::VariableId> onRight = ast::variablesIn(call);
  std::vector<size_t> counting;
  for (size_t axis = 0; axis < leftPositions.size(); ++axis)
    if (statement.head[axis].is(Kind::Index) && !onRight.contains(*statement.head[axis].variable))
      counting.push_back(axis);
  if (counting.size() != 1 || call.summed.empty())
    throw Error(call.span,
                "'concat' needs one index that is only on the left, to count through those only on the right")
        .help("write it as Merge[p, m] = concat(Heads[h, p, v])");
  Exprs parts;
  Exprs sizes;
  for (const ast::VariableId variable : call.summed) {
    sizes.push_back(draft.measure(Measure::Size, draft.indices[variable]));
    for (Expr& part : parts)
      part = part * sizes.back();
    parts.push_back(draft.measure(Measure::Ordinal, draft.indices[variable]));
  }
  const size_t axis = counting.front();
  draft.ties.push_back({leftPositions[axis]->index(), {target, axis}});
  draft.declared.push_back({leftPositions[axis]->index(), multiply(sizes), call.span, target, "the concatenation"});
  draft.concatenatedAxes[origin.statement] = axis;
  leftPositions[axis] = add(parts);
}

} // namespace tl::frontend
