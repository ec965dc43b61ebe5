#include "ir/learning/step_copy.h"

#include "ir/learning/slopes.h"

#include <algorithm>
#include <span>

namespace tl::ir {
namespace {

bool isDropout(const Expr& expr) {
  return expr.is(Op::Call) && expr->function == Function::Dropout;
}

Expr activeDropout(const Expr& dropout, const Expr& step) {
  Node draw = *dropout[2];
  draw.operands.push_back(step);
  const Expr isKept = binary(Op::LessEqual, dropout[1], Expr(std::move(draw)));
  return dropout[0] * isKept * (real(1) / orOne(real(1) - dropout[1]));
}

void rewriteAll(Exprs& exprs, const std::function<Expr(const Expr&)>& change) {
  for (Expr& expr : exprs)
    expr = rewrite(expr, change);
}

} // namespace

Expr renamed(const Expr& expr, const Renaming& renaming) {
  if (!expr->namesTensor() || !renaming.contains(expr->tensor))
    return expr;
  Node node = *expr;
  node.tensor = renaming.at(expr->tensor);
  return Expr(std::move(node));
}

TensorId addCopy(Program& program, TensorId original, const std::string& prefix) {
  Tensor tensor = program[original];
  tensor.name = prefix + tensor.name;
  const TensorId copy = program.add(std::move(tensor));
  for (size_t position = 0, count = program.checks.size(); position < count; ++position)
    if (program.checks[position].subject == original)
      program.checks.emplace_back(Check(program.checks[position])).subject = copy;
  return copy;
}

Renaming copyForStep(Program& program, TensorId loss, const TensorSet& state, const Expr& step) {
  TensorSet changing = state;
  for (const Equation& equation : program.equations)
    if (containsIf(equation.body, isDropout))
      changing.insert(equation.target);
  changing = dependentsOf(program, changing);

  const size_t firstCopiedCheck = program.checks.size();
  Renaming copies;
  for (const TensorId tensor : neededFor(program, {loss}, state))
    if (changing.contains(tensor) && !state.contains(tensor))
      copies[tensor] = addCopy(program, tensor, "Step");

  const auto inStep = [&](const Expr& part) {
    return isDropout(part) ? activeDropout(part, step) : renamed(part, copies);
  };
  const auto rename = [&](TensorId& tensor) { tensor = copies.contains(tensor) ? copies.at(tensor) : tensor; };
  for (const auto& [original, copy] : copies) {
    for (Axis& axis : program[copy].axes)
      if (axis.within)
        rename(*axis.within);
    if (auto* primitive = std::get_if<Primitive>(&program[copy].source)) {
      std::ranges::for_each(primitive->operands, rename);
      if (primitive->steps)
        rename(*primitive->steps);
    }
    if (const Interval* interval = program[copy].interval())
      program[copy].source = Interval{rewrite(interval->begin, inStep), rewrite(interval->end, inStep)};
    if (std::ranges::count(program.stops, original) != 0)
      program.stops.push_back(copy);
  }
  for (size_t position = 0, count = program.equations.size(); position < count; ++position) {
    Equation equation = program.equations[position];
    if (!copies.contains(equation.target))
      continue;
    equation.target = copies.at(equation.target);
    equation.body = rewrite(equation.body, inStep);
    rewriteAll(equation.indices, inStep);
    program.equations.push_back(std::move(equation));
  }
  for (Check& check : std::span(program.checks).subspan(firstCopiedCheck)) {
    check.violation = rewrite(check.violation, inStep);
    rewriteAll(check.arguments, inStep);
  }
  return copies;
}

void removeDropout(Program& program) {
  const auto without = [](const Expr& part) { return isDropout(part) ? part[0] : part; };
  for (Equation& equation : program.equations) {
    equation.body = rewrite(equation.body, without);
    rewriteAll(equation.indices, without);
  }
  for (Tensor& tensor : program.tensors)
    if (const Interval* interval = tensor.interval())
      tensor.source = Interval{rewrite(interval->begin, without), rewrite(interval->end, without)};
  for (Check& check : program.checks) {
    check.violation = rewrite(check.violation, without);
    rewriteAll(check.arguments, without);
  }
}

} // namespace tl::ir
