#include "ir/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

class Checker {
public:
  Checker(const Plan& plan, const Kernel& kernel) : plan(plan), kernel(kernel) {}

  void check(IndexSet bound) {
    bound.insert(kernel.keys.begin(), kernel.keys.end());
    bool hasLanes = false;
    checkNest(kernel.nests.front(), bound, hasLanes);
    for (const Expr& expr : {kernel.target, kernel.fresh, kernel.source, kernel.known})
      checkExpr(expr, bound, hasLanes);
    for (const Expr& argument : kernel.arguments)
      checkExpr(argument, bound, hasLanes);
    for (const Assignment& follower : kernel.followers)
      checkExpr(follower.value, bound, hasLanes);
  }

private:
  void require(bool holds, std::string_view what) const {
    if (!holds)
      throw std::logic_error(fmt::format("the plan for {} {}", placeOf(kernel.location), what));
  }

  void checkNest(const Nest& nest, IndexSet& bound, bool& hasLanes) const {
    for (const Step& step : nest.steps) {
      for (const Exprs& exprs : {step.lower, step.upper, Exprs{step.size != 0 ? always() : step.expr}})
        for (const Expr& expr : exprs)
          checkExpr(expr, bound, hasLanes);
      require(!overlaps(bound, step.binds()), "binds an index twice");
      require(step.kind != Step::Kind::Count || (!step.lower.empty() && !step.upper.empty()), "has an endless loop");
      require(!hasLanes || step.tile.lanes == 1, "has two loops with lanes");
      bound = bound | step.binds();
      hasLanes = hasLanes || step.tile.lanes > 1;
      for (const Expr& atom : step.kind != Step::Kind::Block ? step.atoms : Exprs())
        checkExpr(atom, bound, hasLanes);
    }
    checkExpr(nest.mask, bound, hasLanes);
    checkExpr(nest.value, bound, hasLanes);
  }

  void checkExpr(const Expr& expr, const IndexSet& bound, bool hasLanes) const {
    require(isSubset(expr->free, bound), "uses an index that has no value");
    visit(expr, [&](const Expr& part) {
      if (isAtom(part))
        require(plan.tries.at(size_t(part->integer)).relation == part->tensor, "reads the wrong trie");
      IndexSet inside = bound;
      bool insideHasLanes = hasLanes;
      if (part->bindsIndices())
        checkNest(kernel.nests.at(size_t(part->integer)), inside, insideHasLanes);
    });
  }

  const Plan& plan;
  const Kernel& kernel;
};

void checkStatements(const Plan& plan, const Statements& statements, const IndexSet& clocks) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::Run)
      Checker(plan, plan.kernels.at(statement.number)).check(clocks);
    checkStatements(plan, statement.body,
                    statement.kind == Statement::Kind::Steps ? clocks | IndexSet{statement.clock} : clocks);
    checkStatements(plan, statement.scoring, clocks);
  }
}

} // namespace

IndexSet Step::binds() const {
  if (kind == Kind::Rows)
    return freeIndices({atoms.front()->operands.begin() + std::ptrdiff_t(given), atoms.front()->operands.end()});
  return kind < Kind::Test ? IndexSet{index} : IndexSet();
}

bool Step::isConstant() const {
  const auto isLiteral = [](const Expr& bound) { return bound.is(Op::Integer); };
  return !lower.empty() && std::ranges::all_of(lower, isLiteral) && std::ranges::all_of(upper, isLiteral);
}

uint32_t Plan::symbolId(const std::string& text) {
  const auto [known, isNew] = symbolIds.try_emplace(text, uint32_t(symbolIds.size()));
  if (isNew)
    manifest.symbols.push_back(text);
  return known->second;
}

uint32_t Plan::addMessage(const Location& location, const std::string& text, std::string kinds) {
  manifest.messages.push_back({render(ProgramError(location, text)), std::move(kinds)});
  return uint32_t(manifest.messages.size() - 1);
}

double identityOf(Reducer reducer) {
  switch (reducer) {
  case Reducer::Sum: return 0;
  case Reducer::Product: return 1;
  case Reducer::Min: return INFINITY;
  default: return -INFINITY;
  }
}

std::string placeOf(const Location& location) {
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

void visit(const Nest& nest, size_t firstStep, const std::function<void(const Expr&)>& visitor) {
  for (const Step& step : std::span(nest.steps).subspan(firstStep)) {
    for (const Exprs* exprs : {&step.lower, &step.upper, &step.atoms})
      for (const Expr& expr : *exprs)
        visit(expr, visitor);
    visit(step.expr, visitor);
  }
  visit(nest.mask, visitor);
  visit(nest.value, visitor);
}

void visit(const Kernel& kernel, const std::function<void(const Expr&)>& visitor) {
  for (const Nest& nest : kernel.nests)
    visit(nest, 0, visitor);
  for (const Expr& expr : {kernel.target, kernel.fresh, kernel.source, kernel.known})
    visit(expr, visitor);
  for (const Expr& argument : kernel.arguments)
    visit(argument, visitor);
  for (const auto& [target, value] : kernel.followers) {
    visit(target, visitor);
    visit(value, visitor);
  }
}

void visit(const Statements& statements, const std::function<void(const Statement&)>& visitor) {
  for (const Statement& statement : statements) {
    visitor(statement);
    visit(statement.body, visitor);
    visit(statement.scoring, visitor);
  }
}

Expr mapParts(const Expr& expr, const std::function<Expr(const Expr&)>& change) {
  Node node = *expr;
  for (Expr& operand : node.operands)
    operand = change(operand);
  return Expr(std::move(node));
}

void changeExprs(Kernel& kernel, const std::function<Expr(const Expr&)>& change) {
  const std::function<void(Step&)> changeStep = [&](Step& step) {
    for (Exprs* exprs : {&step.lower, &step.upper, &step.atoms})
      std::ranges::transform(*exprs, exprs->begin(), change);
    step.expr = change(step.expr);
    std::ranges::for_each(step.box, changeStep);
  };
  for (Nest& nest : kernel.nests) {
    std::ranges::for_each(nest.steps, changeStep);
    nest.mask = change(nest.mask);
    nest.value = change(nest.value);
  }
  kernel.target = change(kernel.target);
}

void checkPlan(const Plan& plan) {
  checkStatements(plan, plan.statements, {});
}

} // namespace tl::plan
