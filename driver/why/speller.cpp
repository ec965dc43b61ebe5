#include "driver/why/speller.h"

#include "frontend/analysis.h"
#include "ir/equations/print.h"
#include "runtime/files/numbers.h"
#include "runtime/files/unicode.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::driver {
namespace {

using namespace ir;

/// Unlike `substitute`, it leaves `3 < 5` as it is.
Expr filledIn(const Expr& expr, const Substitution& values) {
  if (expr.is(Op::Index) || expr.is(Op::Access))
    return substitute(expr, values);
  Node node = *expr;
  for (Expr& operand : node.operands)
    operand = filledIn(operand, values);
  return Expr(std::move(node));
}

std::string numberText(double number, int precision) {
  char digits[files::longestNumber];
  return {digits, files::formatReal(digits, number, precision)};
}

} // namespace

bool mentions(const Expr& expr, const Expr& part) {
  return containsIf(expr, [&](const Expr& inner) { return inner == part; });
}

Speller::Speller(const Findings& findings) : findings(findings) {
  for (const auto& entry : findings.details)
    for (const Detail& detail : entry.second)
      for (const Exprs& row : findings.answers[detail.found.query])
        rows.try_emplace({detail.found.query, Exprs(row.begin(), row.begin() + std::ptrdiff_t(detail.keyLength))},
                         &row);
}

bool Speller::isNamedAtom(const Expr& condition) const {
  return isRelationAtom(condition) && size_t(condition->tensor) < findings.analysis.tensors.size();
}

bool Speller::isImplicit(const Expr& condition, const Exprs& all) const {
  const auto compares = [&](const Expr& other) { return other != condition && mentions(other, condition[0]); };
  return condition.is(Op::Present) ? std::ranges::any_of(all, compares)
                                   : isRelationAtom(condition) && !isNamedAtom(condition);
}

std::string Speller::operator()(const Expr& condition, const Substitution& values) const {
  return text(filledIn(condition, values));
}

std::string Speller::failure(const Expr& condition, const Substitution& values) const {
  return condition.is(Op::Present) ? (*this)(condition[0], values) + " is absent"
                                   : (*this)(condition, values) + " fails";
}

std::string Speller::comment(const Expr& condition, const Substitution& values) const {
  std::vector<std::string> remarks;
  if (const auto found = findings.details.find(&condition); found != findings.details.end())
    for (const Detail& detail : found->second)
      remarks.push_back(remark(detail, values));
  return remarks.empty() ? "" : fmt::format("  // {}", fmt::join(remarks, ", "));
}

std::string Speller::remark(const Detail& detail, const Substitution& values) const {
  Exprs key;
  for (size_t at = 0; at < detail.keyLength; ++at)
    key.push_back(values.at(detail.found.indices[at]));
  const auto row = rows.find({detail.found.query, key});
  if (row == rows.end())
    return (*this)(detail.subject, values) + " is absent";
  if (detail.subject->type == Type::Real)
    return fmt::format("{} = {}", (*this)(detail.subject, values),
                       numberText(row->second->back()->real, findings.program.precision));
  Substitution all = valuesIn(detail.found, *row->second);
  all.insert(values.begin(), values.end());
  std::vector<std::string> parts;
  for (const Expr& part : factorsOf(detail.subject))
    parts.push_back((*this)(part, all));
  return fmt::format("{} {}", fmt::join(parts, ", "), parts.size() == 1 ? "holds" : "hold");
}

std::string Speller::text(const Expr& expr) const {
  if (expr.is(Op::Not) && expr[0].is(Op::Exists) && isRelationAtom(expr[0][0]))
    return "!" + element(expr[0][0], expr[0]->indices);
  if (expr.is(Op::Not) && (isRelationAtom(expr[0]) || expr[0].is(Op::Present)))
    return "!" + text(expr[0]);
  if (expr.is(Op::Present))
    return fmt::format("present({})", text(expr[0]));
  if (expr.is(Op::Whole))
    return text(expr[0]);
  if (expr.is(Op::Real))
    return numberText(expr->real, 64);
  if (expr.is(Op::Access))
    return element(expr);
  return isComparison(expr) ? comparison(expr) : print(findings.program, expr);
}

std::string Speller::element(const Expr& access, const std::vector<Index>& blanks) const {
  const Tensor& tensor = findings.program[access->tensor];
  if (const Interval* range = tensor.interval())
    return fmt::format("{} <= {} < {}", text(range->begin), text(access[0]), text(range->end));
  std::vector<std::string> positions;
  for (const Expr& position : access->operands)
    if (position.is(Op::Symbol) && files::isSymbolName(position->text) && !findings.analysis.findScalar(position->text))
      positions.push_back(position->text);
    else if (position.is(Op::Index) &&
             (position->index().name == "_" || std::ranges::count(blanks, position->index()) != 0))
      positions.emplace_back("_");
    else
      positions.push_back(text(position));
  if (tensor.isRelation)
    return fmt::format("{}({})", tensor.name, fmt::join(positions, ", "));
  return positions.empty() ? tensor.name : fmt::format("{}[{}]", tensor.name, fmt::join(positions, ", "));
}

/// The IR has no `>`, and negates a comparison of reals by comparing it with 0.
std::string Speller::comparison(const Expr& expr) const {
  if (expr.is(Op::Equal) && isComparison(expr[0]) && numberIn(expr[1]) == 0.0)
    return fmt::format("!({})", text(expr[0]));
  const bool isTurned = numberIn(expr[0]) && !numberIn(expr[1]);
  const char* sign = expr.is(Op::Equal)      ? "=="
                     : expr.is(Op::NotEqual) ? "!="
                     : expr.is(Op::Less)     ? (isTurned ? ">" : "<")
                                             : (isTurned ? ">=" : "<=");
  const auto side = [&](const Expr& part) { return isComparison(part) ? "(" + text(part) + ")" : text(part); };
  return fmt::format("{} {} {}", side(expr[isTurned ? 1 : 0]), sign, side(expr[isTurned ? 0 : 1]));
}

} // namespace tl::driver
