#include "frontend/explicit/expressions.h"

#include "frontend/builtins.h"
#include "frontend/file_specs.h"
#include "frontend/patterns.h"
#include "runtime/files/composed.h"

namespace tl::frontend {

using namespace ir;
using ast::Joint;
using ast::Kind;

namespace {

void requireArguments(const ast::Expr& call, size_t least, size_t most) {
  if (call.operands.size() < least || call.operands.size() > most)
    throw Error(call.span, "'{}' cannot take {}", call.text, counted(call.operands.size(), "argument", "arguments"));
}

int64_t integerAt(const ast::Expr& expr) {
  if (!expr.is(Kind::Integer))
    throw Error(expr.span, "expected an integer");
  return expr.integer;
}

} // namespace

ExplicitExpressions::ExplicitExpressions(const Analysis& analysis, const ast::Statement& statement)
    : analysis(analysis) {
  for (size_t before = SIZE_MAX; before != symbolNames.size();) {
    before = symbolNames.size();
    if (statement.kind != ast::Statement::Kind::Check && statement.kind != ast::Statement::Kind::Declare)
      findSymbols(statement.head);
    findSymbols(statement.body);
  }
}

bool ExplicitExpressions::isSymbol(const ast::Expr& expr) const {
  return expr.is(Kind::String) || (expr.is(Kind::Apply) && expr.text == "cat") ||
         (expr.is(Kind::Name) && symbolNames.contains(expr.text));
}

void ExplicitExpressions::findSymbols(const ast::Expr& expr) {
  const std::optional<TensorId> tensor = analysis.find(expr.text);
  for (size_t at = 0; at < expr.operands.size(); ++at) {
    const bool isOnSymbols = expr.is(Kind::Apply) && tensor && at < analysis[*tensor].rank &&
                             analysis[*tensor].axisTypes[at] == Type::Symbol;
    if (expr[at].is(Kind::Name) && (isOnSymbols || (expr.is(Kind::Compare) && isSymbol(expr[1 - at]))))
      symbolNames.insert(expr[at].text);
    findSymbols(expr[at]);
  }
}

TensorId ExplicitExpressions::tensorNamedBy(const ast::Expr& name) const {
  const std::optional<TensorId> tensor =
      name.is(Kind::Name) || name.is(Kind::Apply) ? analysis.find(name.text) : std::nullopt;
  if (!tensor)
    throw Error(name.span, "'{}' is not declared", name.text).help("an explicit program declares every tensor");
  return *tensor;
}

Index ExplicitExpressions::index(const ast::Expr& name) {
  if (!name.is(Kind::Name) || !name.operands.empty() || analysis.find(name.text))
    throw Error(name.span, "expected an index");
  if (!indices.contains(name.text))
    indices[name.text] = Index::fresh(name.text, symbolNames.contains(name.text) ? Type::Symbol : Type::Integer);
  return indices[name.text];
}

Exprs ExplicitExpressions::operandsOf(const ast::Expr& expr, size_t first, size_t leftOff) {
  Exprs operands;
  for (size_t at = first; at + leftOff < expr.operands.size(); ++at)
    operands.push_back(expr[at].joint == Joint::Minus ? negate((*this)(expr[at])) : (*this)(expr[at]));
  return operands;
}

Expr ExplicitExpressions::operator()(const ast::Expr& expr) {
  switch (expr.kind) {
  case Kind::Integer: return integer(expr.integer);
  case Kind::Real: return real(expr.real);
  case Kind::String: return symbol(files::composed(expr.text));
  case Kind::Name:
    if (expr.text == "true" || expr.text == "false")
      return expr.text == "true" ? always() : never();
    if (const std::optional<double> number = specialNumber(expr.text))
      return real(*number);
    return analysis.find(expr.text) ? access(expr) : variable(index(expr));
  case Kind::Apply: return analysis.find(expr.text) || !expr.isRound ? access(expr) : call(expr);
  case Kind::Sum: return add(operandsOf(expr));
  case Kind::Product: return product(expr);
  case Kind::Negate: return negate((*this)(expr[0]));
  case Kind::Not: return negation((*this)(expr[0]));
  case Kind::Power:
  case Kind::Compare: {
    const Exprs sides = operandsOf(expr);
    return expr.is(Kind::Power) ? binary(Op::Power, sides[0], sides[1]) : compared(expr.text, sides[0], sides[1]);
  }
  case Kind::Reduction: return reduction(expr);
  default: throw Error(expr.span, "this cannot stand in an explicit program");
  }
}

Expr ExplicitExpressions::access(const ast::Expr& expr) {
  const TensorId tensor = tensorNamedBy(expr);
  if (expr.operands.size() != analysis[tensor].rank)
    throw Error(expr.span, "'{}' has {}", expr.text, counted(*analysis[tensor].rank, "axis", "axes"));
  return ir::access(tensor, analysis[tensor].isRelation ? Type::Condition : Type::Real, operandsOf(expr));
}

Expr ExplicitExpressions::product(const ast::Expr& expr) {
  Exprs factors;
  for (const ast::Expr& operand : expr.operands) {
    const Expr next = (*this)(operand);
    if (operand.joint == Joint::Plain)
      factors.push_back(next);
    else
      factors = {binary(operand.joint == Joint::Over ? Op::Divide : Op::Modulo,
                        factors.size() == 1 ? factors.front() : multiply(factors), next)};
  }
  return factors.size() == 1 ? factors.front() : multiply(factors);
}

Expr ExplicitExpressions::reduction(const ast::Expr& expr) {
  const std::optional<Reducer> reducer = reducerNames.find(expr.text);
  if ((!reducer && expr.text != "exists") || expr.operands.size() != 2)
    throw Error(expr.span, "an explicit program reduces one expression, with sum, prod, min, max or exists");
  const std::map<std::string, Index> outer = indices;
  std::vector<Index> bound;
  for (const ast::Expr& name : expr[0].operands) {
    indices.erase(name.text);
    bound.push_back(index(name));
  }
  const Expr body = (*this)(expr[1]);
  for (const Index& index : bound) {
    indices.erase(index.name);
    if (outer.contains(index.name))
      indices[index.name] = outer.at(index.name);
  }
  const IndexSet all(bound.begin(), bound.end());
  return reducer ? reduce(*reducer, all, body) : exists(all, body);
}

Expr ExplicitExpressions::normaliser(const ast::Expr& expr, Normaliser kind) {
  Node node{.op = Op::Normalise, .type = Type::Real, .normaliser = kind};
  for (const ast::Expr& operand : expr.operands) {
    if (operand.isDotted)
      node.indices.push_back(index(operand));
    else
      node.operands.push_back((*this)(operand));
  }
  return Expr(std::move(node));
}

Expr ExplicitExpressions::call(const ast::Expr& expr) {
  const std::string& name = expr.text;
  const auto exactly = [&](size_t count) {
    requireArguments(expr, count, count);
    return operandsOf(expr);
  };
  if (const std::optional<Function> function = functionNames.find(name))
    return ir::call(*function, exactly(*function == Function::Dropout ? 3 : arityOf(name)->least));
  if (const std::optional<Normaliser> kind = normaliserNames.find(name))
    return normaliser(expr, *kind);
  if (name == "present")
    return present(exactly(1)[0]);
  if (name == "whole")
    return whole(exactly(1)[0]);
  if (name == "or")
    return anyOf(operandsOf(expr));
  if (name == "div") {
    const Exprs operands = exactly(2);
    return binary(Op::FloorDivide, operands[0], operands[1]);
  }
  if (name == "cat")
    return Expr(Node{.op = Op::Concatenate, .type = Type::Symbol, .operands = operandsOf(expr)});
  if (name == "bounded" || name == "size" || name == "last") {
    const size_t first = name == "bounded" ? 1 : 0;
    requireArguments(expr, first + 2, first + 2);
    return Expr(Node{.op = name == "bounded" ? Op::Bounded
                           : name == "size"  ? Op::Size
                                             : Op::LastStep,
                     .type = Type::Integer,
                     .operands = operandsOf(expr, 0, 2),
                     .tensor = tensorNamedBy(expr[first]),
                     .integer = integerAt(expr[first + 1])});
  }
  if (name == "uniform" || name == "normal") {
    requireArguments(expr, 2, SIZE_MAX);
    return Expr(Node{.op = name == "uniform" ? Op::Uniform : Op::Normal,
                     .type = Type::Real,
                     .operands = operandsOf(expr, 2),
                     .integer = integerAt(expr[1]),
                     .text = stringIn(expr[0])});
  }
  if (name == "extern") {
    requireArguments(expr, 1, SIZE_MAX);
    return Expr(Node{.op = Op::Extern, .type = Type::Real, .operands = operandsOf(expr, 1), .text = stringIn(expr[0])});
  }
  if (name != "match" && name != "grad")
    return access(expr);
  requireArguments(expr, 2, 2);
  if (name == "match") {
    checkPattern(expr[1]);
    return Expr(Node{.op = Op::Match, .operands = operandsOf(expr, 0, 1), .text = expr[1].text});
  }
  return Expr(
      Node{.op = Op::Gradient, .type = Type::Real, .operands = operandsOf(expr, 1), .tensor = tensorNamedBy(expr[0])});
}

} // namespace tl::frontend
