#include "ir/equations/build.h"

#include <algorithm>
#include <cmath>

namespace tl::ir {
namespace {

Expr make(Op op, Type type, Exprs operands) {
  return Expr(Node{.op = op, .type = type, .operands = std::move(operands)});
}

bool allOfType(const Exprs& exprs, Type type) {
  return std::ranges::all_of(exprs, [type](const Expr& expr) { return expr->type == type; });
}

void addOnce(Exprs& exprs, const Expr& expr) {
  if (std::ranges::find(exprs, expr) == exprs.end())
    exprs.push_back(expr);
}

/// A sum or product of integers, with its literals gathered unless that overflows.
Expr integerChain(Op op, const Exprs& operands) {
  const int64_t unit = op == Op::Add ? 0 : 1;
  int64_t constant = unit;
  Exprs kept;
  for (const Expr& operand : operands)
    for (const Expr& part : operand.is(op) ? operand->operands : Exprs{operand}) {
      int64_t folded = 0;
      if (part.is(Op::Integer) && !(op == Op::Add ? __builtin_add_overflow(constant, part->integer, &folded)
                                                  : __builtin_mul_overflow(constant, part->integer, &folded)))
        constant = folded;
      else
        kept.push_back(part);
    }
  if (constant != unit || kept.empty())
    kept.insert(op == Op::Add ? kept.end() : kept.begin(), integer(constant));
  return kept.size() == 1 ? kept.front() : make(op, Type::Integer, std::move(kept));
}

template <class T>
bool compare(Op op, const T& left, const T& right) {
  switch (op) {
  case Op::Equal: return left == right;
  case Op::NotEqual: return left != right;
  case Op::Less: return left < right;
  default: return left <= right;
  }
}

Expr comparison(Op op, const Expr& left, const Expr& right) {
  const auto truth = [](bool holds) { return holds ? always() : never(); };
  if (left->type != right->type || (left->type != Type::Integer && left->type != Type::Symbol))
    return make(op, Type::Real, {left, right});
  if (left.is(Op::Integer) && right.is(Op::Integer))
    return truth(compare(op, left->integer, right->integer));
  if (left.is(Op::Symbol) && right.is(Op::Symbol))
    return truth(compare(op, left->text, right->text));
  if (left.is(Op::Index) && left == right)
    return truth(compare(op, 0, 0));
  return make(op, Type::Condition, {left, right});
}

Expr integerDivision(Op op, const Expr& left, const Expr& right) {
  if (right == integer(1) && op == Op::FloorDivide)
    return left;
  if (!left.is(Op::Integer) || !right.is(Op::Integer) || right->integer == 0 || right->integer == -1)
    return make(op, Type::Integer, {left, right});
  const int64_t remainder = left->integer % right->integer;
  const bool roundedUp = remainder != 0 && (remainder < 0) != (right->integer < 0);
  if (op == Op::Modulo)
    return integer(roundedUp ? remainder + right->integer : remainder);
  return integer(left->integer / right->integer - (roundedUp ? 1 : 0));
}

} // namespace

Expr integer(int64_t value) {
  return Expr(Node{.op = Op::Integer, .type = Type::Integer, .integer = value});
}

Expr real(double value) {
  return Expr(Node{.op = Op::Real, .type = Type::Real, .real = value});
}

Expr symbol(std::string text) {
  return Expr(Node{.op = Op::Symbol, .type = Type::Symbol, .text = std::move(text)});
}

Expr variable(const Index& index) {
  return Expr(Node{.op = Op::Index, .type = index.type, .indices = {index}});
}

Exprs variables(const std::vector<Index>& indices) {
  Exprs exprs;
  for (const Index& index : indices)
    exprs.push_back(variable(index));
  return exprs;
}

Expr always() {
  return {};
}

Expr never() {
  static const Expr noChoice = make(Op::Any, Type::Condition, {});
  return noChoice;
}

Expr access(TensorId tensor, Type type, Exprs indices) {
  return Expr(Node{.op = Op::Access, .type = type, .operands = std::move(indices), .tensor = tensor});
}

Expr present(const Expr& access) {
  return access->type == Type::Condition ? access : make(Op::Present, Type::Condition, {access});
}

Expr negation(const Expr& condition) {
  if (condition == always())
    return never();
  if (condition == never())
    return always();
  return make(Op::Not, Type::Condition, {condition});
}

Expr anyOf(const Exprs& conditions) {
  Exprs kept;
  for (const Expr& condition : conditions)
    for (const Expr& part : condition.is(Op::Any) ? condition->operands : Exprs{condition}) {
      if (part == always())
        return part;
      addOnce(kept, part);
    }
  return kept.size() == 1 ? kept.front() : make(Op::Any, Type::Condition, std::move(kept));
}

Expr exists(const IndexSet& indices, const Expr& condition) {
  IndexSet used = indices & condition->free;
  if (used.empty())
    return condition;
  if (condition.is(Op::Exists))
    return exists(used | IndexSet(condition->indices.begin(), condition->indices.end()), condition[0]);
  return Expr(
      Node{.op = Op::Exists, .type = Type::Condition, .operands = {condition}, .indices = {used.begin(), used.end()}});
}

Expr add(const Exprs& terms) {
  if (!terms.empty() && allOfType(terms, Type::Integer))
    return integerChain(Op::Add, terms);
  Exprs kept;
  for (const Expr& term : terms)
    for (const Expr& part : termsOf(term))
      if (part != never())
        kept.push_back(part);
  if (kept.size() <= 1)
    return kept.empty() ? never() : kept.front();
  if (kept.size() == 2 && numberIn(kept[0]) && numberIn(kept[1]))
    return real(*numberIn(kept[0]) + *numberIn(kept[1]));
  return make(Op::Add, Type::Real, std::move(kept));
}

Expr multiply(const Exprs& factors) {
  if (!factors.empty() && allOfType(factors, Type::Integer))
    return integerChain(Op::Multiply, factors);
  Exprs kept;
  bool droppedOne = false;
  for (const Expr& factor : factors)
    for (const Expr& part : factorsOf(factor)) {
      if (part == never())
        return part;
      if (numberIn(part) == 1.0)
        droppedOne = true;
      else if (part->type == Type::Condition)
        addOnce(kept, part);
      else
        kept.push_back(part);
    }
  if (kept.empty() && droppedOne)
    return real(1);
  if (kept.size() == 1)
    return kept.front();
  if (kept.size() == 2 && numberIn(kept[0]) && numberIn(kept[1]))
    return real(*numberIn(kept[0]) * *numberIn(kept[1]));
  const Type type = allOfType(kept, Type::Condition) ? Type::Condition : Type::Real;
  return make(Op::Multiply, type, std::move(kept));
}

Expr negate(const Expr& operand) {
  if (operand.is(Op::Integer) && operand->integer != INT64_MIN)
    return integer(-operand->integer);
  if (operand.is(Op::Real))
    return real(-operand->real);
  if (operand.is(Op::Negate))
    return operand[0];
  if (operand == never())
    return operand;
  return make(Op::Negate, operand->type == Type::Integer ? Type::Integer : Type::Real, {operand});
}

Expr binary(Op op, const Expr& left, const Expr& right) {
  if (op == Op::Equal || op == Op::NotEqual || op == Op::Less || op == Op::LessEqual)
    return comparison(op, left, right);
  if ((op == Op::FloorDivide || op == Op::Modulo) && allOfType({left, right}, Type::Integer))
    return integerDivision(op, left, right);
  if (numberIn(left) && numberIn(right) && (op == Op::Divide || op == Op::Power))
    return real(op == Op::Divide ? *numberIn(left) / *numberIn(right) : std::pow(*numberIn(left), *numberIn(right)));
  if (op == Op::Divide && left == never())
    return left;
  return make(op, Type::Real, {left, right});
}

Expr call(Function function, Exprs operands) {
  const bool choosesOne = function == Function::Max || function == Function::Min;
  if (choosesOne && operands[0].is(Op::Integer) && operands[1].is(Op::Integer))
    return (operands[0]->integer < operands[1]->integer) == (function == Function::Min) ? operands[0] : operands[1];
  const Type type = choosesOne && allOfType(operands, Type::Integer) ? Type::Integer : Type::Real;
  return Expr(Node{.op = Op::Call, .type = type, .operands = std::move(operands), .function = function});
}

Expr reduce(Reducer reducer, const IndexSet& indices, const Expr& body) {
  if (indices.empty() || body == never())
    return body;
  return Expr(Node{.op = Op::Reduce,
                   .type = Type::Real,
                   .operands = {body},
                   .indices = {indices.begin(), indices.end()},
                   .reducer = reducer});
}

Expr whole(const Expr& number) {
  if (number->type == Type::Integer)
    return number;
  // A larger real may be the rounding of another integer.
  if (number.is(Op::Real) && std::floor(number->real) == number->real && std::abs(number->real) < 0x1p53)
    return integer(static_cast<int64_t>(number->real));
  return make(Op::Whole, Type::Integer, {number});
}

std::optional<double> numberIn(const Expr& expr) {
  if (expr.is(Op::Integer))
    return static_cast<double>(expr->integer);
  return expr.is(Op::Real) ? std::optional(expr->real) : std::nullopt;
}

std::optional<int64_t> integerIn(const Expr& expr) {
  return expr.is(Op::Integer) ? std::optional(expr->integer) : std::nullopt;
}

Exprs factorsOf(const Expr& expr) {
  return expr.is(Op::Multiply) && expr->type != Type::Integer ? expr->operands : Exprs{expr};
}

Exprs termsOf(const Expr& expr) {
  return expr.is(Op::Add) && expr->type != Type::Integer ? expr->operands : Exprs{expr};
}

bool isComparison(const Expr& expr) {
  return expr.is(Op::Equal) || expr.is(Op::NotEqual) || expr.is(Op::Less) || expr.is(Op::LessEqual);
}

Expr withOperands(const Expr& expr, Exprs operands) {
  const IndexSet indices(expr->indices.begin(), expr->indices.end());
  // Arithmetic on reals must not turn exact, nor a comparison of reals into a mask, when an operand folds to an
  // integer.
  const bool turnsExact = expr->type == Type::Real && !operands.empty() && allOfType(operands, Type::Integer);
  const bool isAlwaysReal = expr.is(Op::Reduce) || expr.is(Op::Divide) || expr.is(Op::Power);
  switch (turnsExact && !isAlwaysReal ? Op::Real : expr->op) {
  case Op::Present: return present(operands[0]);
  case Op::Not: return negation(operands[0]);
  case Op::Any: return anyOf(operands);
  case Op::Exists: return exists(indices, operands[0]);
  case Op::Add: return add(operands);
  case Op::Multiply: return multiply(operands);
  case Op::Negate: return negate(operands[0]);
  case Op::Divide:
  case Op::FloorDivide:
  case Op::Modulo:
  case Op::Power:
  case Op::Equal:
  case Op::NotEqual:
  case Op::Less:
  case Op::LessEqual: return binary(expr->op, operands[0], operands[1]);
  case Op::Call: return call(expr->function, std::move(operands));
  case Op::Reduce: return reduce(expr->reducer, indices, operands[0]);
  case Op::Whole: return whole(operands[0]);
  default: break;
  }
  Node node = *expr;
  node.operands = std::move(operands);
  return Expr(std::move(node));
}

Expr mapOperands(const Expr& expr, const std::function<Expr(const Expr&)>& change) {
  Exprs operands;
  bool changed = false;
  for (const Expr& operand : expr->operands) {
    operands.push_back(change(operand));
    changed = changed || &*operands.back() != &*operand;
  }
  return changed ? withOperands(expr, std::move(operands)) : expr;
}

Expr rewrite(const Expr& expr, const std::function<Expr(const Expr&)>& change) {
  return change(mapOperands(expr, [&](const Expr& operand) { return rewrite(operand, change); }));
}

Expr substitute(const Expr& expr, const Substitution& substitution) {
  if (std::ranges::none_of(expr->free, [&](const Index& index) { return substitution.contains(index); }))
    return expr;
  if (expr.is(Op::Index))
    return substitution.at(expr->index());
  if (expr.is(Op::Normalise)) {
    Node node = *expr;
    node.operands = substitute(node.operands, substitution);
    for (Index& dotted : node.indices)
      dotted = substitute(variable(dotted), substitution)->index();
    return Expr(std::move(node));
  }
  if (!expr->bindsIndices())
    return mapOperands(expr, [&](const Expr& operand) { return substitute(operand, substitution); });
  Substitution outer = substitution;
  for (const Index& bound : expr->indices)
    outer.erase(bound);
  return withOperands(expr, {substitute(expr[0], outer)});
}

Exprs substitute(const Exprs& exprs, const Substitution& substitution) {
  Exprs results;
  for (const Expr& expr : exprs)
    results.push_back(substitute(expr, substitution));
  return results;
}

Expr renameBound(const Expr& expr) {
  return rewrite(expr, [](const Expr& part) {
    if (!part->bindsIndices())
      return part;
    const Substitution copies = freshCopies({part->indices.begin(), part->indices.end()});
    Node node = *part;
    node.operands = substitute(node.operands, copies);
    for (Index& bound : node.indices)
      bound = copies.at(bound)->index();
    return Expr(std::move(node));
  });
}

Substitution freshCopies(const IndexSet& indices) {
  Substitution copies;
  for (const Index& index : indices)
    copies.emplace(index, variable(Index::fresh(index.name, index.type)));
  return copies;
}

} // namespace tl::ir
