#include "ir/equations/expr_printer.h"

#include "ir/equations/spelling.h"

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::ir {
namespace {

constexpr std::array<std::string_view, 39> reservedNames{
    "avg",       "bounded", "cat",      "check",    "declare", "div",    "exists",    "explicit",
    "extern",    "false",   "grad",     "grid",     "include", "inf",    "last",      "learn",
    "logsumexp", "match",   "maximize", "minimize", "nan",     "normal", "not",       "or",
    "precision", "present", "print",    "range",    "rows",    "size",   "subsample", "train",
    "true",      "uniform", "until",    "whole",    "with",    "int",    "symbol"};

bool isReserved(const std::string& name) {
  return std::ranges::find(reservedNames, name) != reservedNames.end() || functionNames.find(name) ||
         reducerNames.find(name) || normaliserNames.find(name) || formatNames.find(name);
}

std::string realText(double value) {
  if (std::isnan(value))
    return "nan";
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

/// An operation on reals stays one in the text, although all its operands are integers.
Exprs realOperandsOf(const Expr& expr) {
  Exprs operands = expr->operands;
  const bool couldBeExact = expr.is(Op::Add) || expr.is(Op::Multiply) || expr.is(Op::Negate) || expr.is(Op::Modulo) ||
                            expr.is(Op::FloorDivide) || isComparison(expr) ||
                            (expr.is(Op::Call) && operands.size() == 2);
  if (!couldBeExact || expr->type != Type::Real ||
      !std::ranges::all_of(operands, [](const Expr& operand) { return operand->type == Type::Integer; }))
    return operands;
  if (expr.is(Op::Add))
    operands.push_back(real(0));
  else
    operands.front() = operands.front() + real(0);
  return operands;
}

bool isNegativeNumber(const Expr& expr) {
  return expr.is(Op::Real) ? std::signbit(expr->real) && !std::isnan(expr->real) : integerIn(expr).value_or(0) < 0;
}

} // namespace

std::string spellableName(const std::string& name) {
  std::string spelled = name;
  const size_t primes = spelled.find_last_not_of('\'') + 1;
  for (size_t at = 0; at < primes; ++at)
    if (const auto letter = static_cast<unsigned char>(spelled[at]); letter < 0x80 && std::isalnum(letter) == 0)
      spelled[at] = '_';
  if (primes == 0 || spelled == "_" || std::isdigit(static_cast<unsigned char>(spelled.front())) != 0)
    spelled.insert(0, "t");
  return isReserved(spelled) ? spelled + "_" : spelled;
}

const std::string& ExprPrinter::nameOf(const Index& index) {
  const auto [entry, isNew] = indexNames.emplace(index, "");
  if (!isNew)
    return entry->second;
  const std::string wanted = index.name == "_" ? "any" : spellableName(index.name);
  const std::string stem = wanted.substr(0, wanted.find('\''));
  std::string name = wanted;
  for (size_t suffix = 2; taken.contains(name) || !usedNames.insert(name).second; ++suffix)
    name = fmt::format("{}_{}", stem, suffix);
  return entry->second = name;
}

std::string ExprPrinter::operator()(const Expr& expr) {
  return spell(expr).text;
}

std::string ExprPrinter::at(Level level, const Expr& expr) {
  const Text part = spell(expr);
  return part.level < level ? "(" + part.text + ")" : part.text;
}

std::string ExprPrinter::list(const Exprs& exprs) {
  std::string text;
  for (const Expr& expr : exprs)
    text += (text.empty() ? "" : ", ") + spell(expr).text;
  return text;
}

std::string ExprPrinter::access(TensorId tensor, const Exprs& positions) {
  if (program[tensor].isRelation)
    return fmt::format("{}({})", tensorName(tensor), list(positions));
  return positions.empty() ? tensorName(tensor) : fmt::format("{}[{}]", tensorName(tensor), list(positions));
}

std::string ExprPrinter::conditions(const Expr& body) {
  return body == always() ? "true" : list(factorsOf(body));
}

std::string ExprPrinter::equation(const Equation& equation) {
  const Tensor& target = program[equation.target];
  const std::string left = access(equation.target, equation.indices);
  if (target.isRelation)
    return left + " :- " + conditions(equation.body);
  return fmt::format("{} {}= {}", left, target.combine == Reducer::Sum ? "" : reducerNames[target.combine],
                     spell(equation.body).text);
}

ExprPrinter::Text ExprPrinter::sum(const Exprs& terms) {
  std::string text = at(Level::Product, terms.front());
  for (const Expr& term : Exprs(terms.begin() + 1, terms.end())) {
    const bool isSubtracted =
        (term.is(Op::Negate) && term->type == term[0]->type) || (isNegativeNumber(term) && term != integer(INT64_MIN));
    text += isSubtracted ? " - " + at(Level::Product, negate(term)) : " + " + at(Level::Product, term);
  }
  return {text, Level::Sum};
}

ExprPrinter::Text ExprPrinter::product(const Exprs& factors) {
  if (factors.empty())
    return {"true"};
  std::string text = at(Level::Sign, factors.front());
  for (const Expr& factor : Exprs(factors.begin() + 1, factors.end()))
    text += " " + at(Level::Power, factor);
  return {text, Level::Product};
}

ExprPrinter::Text ExprPrinter::infix(const Expr& expr, const Exprs& operands) {
  const auto joined = [&](Level left, std::string_view sign, Level right, Level whole) {
    const std::string first = at(left, operands[0]);
    return Text{fmt::format("{}{}{}", first, sign, at(right, operands[1])), whole};
  };
  switch (expr->op) {
  case Op::Divide: return joined(Level::Product, " / ", Level::Power, Level::Product);
  case Op::Modulo: return joined(Level::Product, " % ", Level::Power, Level::Product);
  case Op::Power: return joined(Level::Atom, "^", Level::Atom, Level::Power);
  case Op::Equal: return joined(Level::Sum, " == ", Level::Sum, Level::Comparison);
  case Op::NotEqual: return joined(Level::Sum, " != ", Level::Sum, Level::Comparison);
  case Op::Less: return joined(Level::Sum, " < ", Level::Sum, Level::Comparison);
  case Op::LessEqual: return joined(Level::Sum, " <= ", Level::Sum, Level::Comparison);
  default: return {function(expr, operands)};
  }
}

std::string ExprPrinter::function(const Expr& expr, const Exprs& operands) {
  const auto applied = [&](std::string_view name, const std::string& before, const std::string& after) {
    std::vector<std::string> parts{before, list(operands), after};
    std::erase(parts, "");
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
  };
  const auto axis = [&] { return fmt::format("{}, {}", tensorName(expr->tensor), expr->integer); };
  const auto key = [&] { return fmt::format("{}, {}", ir::quoted(expr->text), expr->integer); };
  switch (expr->op) {
  case Op::Present: return applied("present", "", "");
  case Op::Any: return operands.empty() ? "false" : applied("or", "", "");
  case Op::FloorDivide: return applied("div", "", "");
  case Op::Call: return applied(functionNames[expr->function], "", "");
  case Op::Whole: return applied("whole", "", "");
  case Op::Bounded: return applied("bounded", "", axis());
  case Op::Size: return applied("size", axis(), "");
  case Op::LastStep: return applied("last", axis(), "");
  case Op::Uniform: return applied("uniform", key(), "");
  case Op::Normal: return applied("normal", key(), "");
  case Op::Match: return applied("match", "", ir::quoted(expr->text));
  case Op::Concatenate: return applied("cat", "", "");
  case Op::Extern: return applied("extern", ir::quoted(expr->text), "");
  case Op::Gradient: return applied("grad", tensorName(expr->tensor), "");
  default: break;
  }
  std::vector<std::string> indices;
  for (const Index& index : expr->indices)
    indices.push_back(nameOf(index));
  if (expr.is(Op::Normalise))
    return applied(normaliserNames[expr->normaliser], "", fmt::format("{}.", fmt::join(indices, "., ")));
  return applied(
      fmt::format("{}[{}]", expr.is(Op::Exists) ? "exists" : reducerNames[expr->reducer], fmt::join(indices, ", ")), "",
      "");
}

ExprPrinter::Text ExprPrinter::spell(const Expr& expr) {
  const Exprs operands = realOperandsOf(expr);
  const Level numberLevel = isNegativeNumber(expr) ? Level::Sign : Level::Atom;
  switch (expr->op) {
  case Op::Integer: return {std::to_string(expr->integer), numberLevel};
  case Op::Real: return {realText(expr->real), numberLevel};
  case Op::Symbol: return {ir::quoted(expr->text)};
  case Op::Index: return {nameOf(expr->index())};
  case Op::Access: return {access(expr->tensor, operands)};
  case Op::Not: return {"!" + at(Level::Atom, operands[0])};
  case Op::Negate: return {"-" + at(Level::Power, operands[0]), Level::Sign};
  case Op::Add: return sum(operands);
  case Op::Multiply: return product(operands);
  default: return infix(expr, operands);
  }
}

} // namespace tl::ir
