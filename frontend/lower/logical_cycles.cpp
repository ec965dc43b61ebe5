// Before: A[x, z] = step(P(x, z) + A[x, y] P(y, z))
// After:  A_1(x, z) :- P(x, z).   A_1(x, z) :- A_1(x, y), P(y, z).   A[x, z] = A_1(x, z)
#include "frontend/lower/conditions.h"
#include "ir/equations/strata.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

bool isStep(const Expr& body) {
  return body.is(Op::Call) && body->function == Function::Step;
}

/// A literal 0 among the terms or factors is present without being positive.
bool hasZero(const Expr& expr) {
  return numberIn(expr) == 0.0 ||
         (expr->type == Type::Real && !expr.is(Op::Access) && std::ranges::any_of(expr->operands, hasZero));
}

class CycleHider {
public:
  explicit CycleHider(Draft& draft) : draft(draft), program(draft.program), definitions(program) {}

  void run() {
    Graph graph;
    for (auto& dependencies : dependenciesOf(program))
      graph.emplace(static_cast<TensorId>(graph.size()), std::move(dependencies));
    for (const std::vector<TensorId>& component : componentsOf(graph)) {
      members.clear();
      std::ranges::copy_if(component, std::inserter(members, members.end()),
                           [&](TensorId tensor) { return !program[tensor].isRelation; });
      const bool isCycle = component.size() > 1 || graph[component.front()].contains(component.front());
      cycle = isCycle ? std::set(component.begin(), component.end()) : std::set<TensorId>{};
      if (members.empty() || !std::ranges::all_of(component, [&](TensorId tensor) { return isLogical(tensor); }))
        continue;
      positive.insert(members.begin(), members.end());
      if (isCycle)
        hide();
    }
  }

private:
  bool reads(const Expr& expr, const std::set<TensorId>& tensors) const {
    return containsIf(expr, [&](const Expr& part) { return part.is(Op::Access) && tensors.contains(part->tensor); });
  }

  /// With `holds` for each test of whether a member is present or above 0.
  Expr withTests(const Expr& body, const std::function<Expr(const Expr&)>& holds) const {
    return rewrite(body, [&](const Expr& part) {
      const bool isTest = part.is(Op::Present) || (part.is(Op::Less) && numberIn(part[0]) == 0.0);
      return isTest && part->operands.back().is(Op::Access) && members.contains(part->operands.back()->tensor)
                 ? holds(part->operands.back())
                 : part;
    });
  }

  std::optional<Exprs> rulesFor(const Expr& body, const std::function<Expr(const Expr&)>& holds) const {
    return ruleBodiesOf(body, [&](const Expr& access) -> std::optional<Expr> {
      if (members.contains(access->tensor))
        return holds(access);
      return positive.contains(access->tensor) ? std::optional(present(access)) : std::nullopt;
    });
  }

  bool isLogical(TensorId tensor) const {
    const Tensor& defined = program[tensor];
    const auto anything = [](const Expr&) { return always(); };
    if (!defined.isComputed() || defined.isLearned || defined.combine != Reducer::Sum)
      return false;
    return std::ranges::all_of(definitions[tensor], [&](size_t position) {
      const Expr& body = program.equations[position].body;
      if (defined.isRelation)
        return !reads(withTests(body, anything), members);
      const std::optional<Exprs> rules = rulesFor(body, anything);
      const auto isPure = [&](const Expr& rule) { return rule->type == Type::Condition && !reads(rule, members); };
      return rules && std::ranges::all_of(*rules, isPure) && !hasZero(body) &&
             (isStep(body) || defined.isTemporary || !reads(body, cycle));
    });
  }

  void hide() {
    std::map<TensorId, TensorId> relations;
    for (const TensorId member : members)
      relations[member] = draft.addTemporary(member, true, program.freshIndices(member));
    const auto holds = [&](const Expr& access) {
      return program.access(relations.at(access->tensor), access->operands);
    };
    for (const TensorId tensor : cycle)
      for (const size_t position : definitions[tensor]) {
        const Equation equation = program.equations[position];
        const Origin origin = draft.origins[position];
        if (!members.contains(tensor)) {
          program.equations[position].body = withTests(equation.body, holds);
          continue;
        }
        const Exprs rules = *rulesFor(equation.body, holds);
        for (const Expr& rule : rules)
          draft.add(relations[tensor], equation.indices, rule, origin);
        // Several equations add up, so each is worked out again from the fixpoint.
        const bool isAlone = definitions[tensor].size() == 1 && arePlainIndices(equation.indices) &&
                             isStep(equation.body) && equation.reducedIndices().empty();
        program.equations[position].body =
            isAlone ? program.access(relations[tensor], equation.indices)
                    : rewrite(equation.body, [&](const Expr& part) {
                        return part.is(Op::Access) && members.contains(part->tensor) ? holds(part) : part;
                      });
      }
  }

  Draft& draft;
  Program& program;
  const Definitions definitions;
  /// Real tensors that are above 0 wherever they are present.
  std::set<TensorId> positive;
  /// The tensors of the cycle at hand, and those of them that are real.
  std::set<TensorId> cycle, members;
};

} // namespace

void hideLogicalCycles(Draft& draft) {
  CycleHider(draft).run();
}

} // namespace tl::frontend
