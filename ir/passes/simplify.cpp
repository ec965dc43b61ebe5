#include "ir/passes/simplify.h"

#include "ir/equations/presence.h"
#include "ir/equations/steps.h"
#include "ir/passes/patterns.h"
#include "ir/passes/scope.h"
#include "ir/passes/unfold.h"

#include <algorithm>

namespace tl::ir {
namespace {

bool isLiteralOrIndex(const Expr& expr) {
  return expr.is(Op::Index) || expr.is(Op::Integer) || expr.is(Op::Symbol);
}

void bindEqualities(Equation& equation) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Expr& factor : factorsOf(equation.body)) {
      if (!factor.is(Op::Equal) || factor->type != Type::Condition ||
          !std::ranges::all_of(factor->operands, isLiteralOrIndex))
        continue;
      // The index that stays is one of the left side, if either is.
      const bool keepsFirst = !factor[0].is(Op::Index) ||
                              (factor[1].is(Op::Index) && freeIndices(equation.indices).contains(factor[0]->index()));
      const Substitution binding{{factor[keepsFirst ? 1 : 0]->index(), factor[keepsFirst ? 0 : 1]}};
      equation.body = substitute(equation.body, binding);
      equation.indices = substitute(equation.indices, binding);
      changed = true;
      break;
    }
  }
}

bool isZeroTimesConditions(const Expr& body) {
  const Exprs factors = factorsOf(body);
  return std::ranges::any_of(factors, [](const Expr& factor) { return numberIn(factor) == 0.0; }) &&
         std::ranges::all_of(
             factors, [](const Expr& factor) { return factor->type == Type::Condition || numberIn(factor) == 0.0; });
}

class Simplifier {
public:
  explicit Simplifier(Program& program)
      : program(program), dependence(program), definitions(program), ranges(program), patterns(program, ranges) {}

  void run() {
    for (const Stratum& stratum : dependence.strata)
      for (const TensorId tensor : stratum.tensors) {
        for (const size_t position : definitions[tensor])
          simplify(program.equations[position], stratum.kind);
        if (stratum.kind == Stratum::Kind::Single)
          examine(tensor);
        else if (!program[tensor].isRelation)
          patterns.learnGuards(tensor, equationsOf(tensor));
      }
    for (Query& query : program.queries)
      if (const auto copy = trivial.find(query.tensor); copy != trivial.end() && copy->second.body.is(Op::Access) &&
                                                        copy->second.indices == copy->second.body->operands) {
        inheritChecks(program, query.tensor, copy->second.body->tensor);
        query.tensor = copy->second.body->tensor;
      }
    std::erase_if(program.equations, [&](const Equation& equation) {
      return equation.body == never() && !dependence.cycleOf(equation.target);
    });
  }

private:
  void simplify(Equation& equation, Stratum::Kind kind) {
    if (equation.body.is(Op::Gradient))
      return;
    const Equation before = equation;
    equation = mapAccesses(before, [&](const Expr& access, const Scope&) {
      const auto known = trivial.find(access->tensor);
      if (known == trivial.end())
        return access;
      inheritChecks(program, access->tensor, before.target);
      return unfold(program, known->second, access->operands);
    });
    // On other cycles, the indices decide what kind of recursion it is.
    if (kind == Stratum::Kind::Single || kind == Stratum::Kind::Logical)
      bindEqualities(equation);
    equation.body = withSimpleConditions(equation.body, always(), steppedIndices(equation), equation.target);
    // Folding a condition to false can take with it what bound the indices, or closed the cycle.
    if (containsIf(equation.body, [](const Expr& part) { return part == never(); }) && kind != Stratum::Kind::Single)
      equation = before;
    else if (equation.body != before.body && equation.body != never() && !bindsItsIndices(equation))
      equation = before;
  }

  /// `given` holds wherever `expr` matters. Ranges of `stepped` indices stay in its outermost product.
  Expr withSimpleConditions(const Expr& expr, const Expr& given, const IndexSet& stepped, TensorId owner) const {
    if (expr.is(Op::Access) || expr.is(Op::Normalise) || expr->operands.empty())
      return expr;
    if (expr->type == Type::Integer || (!expr.is(Op::Multiply) && !expr.is(Op::Present)))
      return mapOperands(expr,
                         [&](const Expr& operand) { return withSimpleConditions(operand, given, stepped, owner); });

    Exprs factors;
    for (const Expr& factor : factorsOf(expr))
      for (const Expr& part : isWorthExpanding(factor, expr) ? factorsOf(patterns.expanded(factor)) : Exprs{factor})
        factors.push_back(part);
    // What is known of the axes of a cycle may rest on the very condition in question.
    const auto follows = [&](const Expr& condition, const Expr& premise) {
      // A unary guard costs nothing, and tells later passes what is small.
      const bool isWide = condition.is(Op::Access) && condition->free.size() > 1;
      return ranges.implies(isWide ? patterns.withGuards(premise) : premise, condition) &&
             (premise == condition || (!dependence.readsCycle(condition, owner) &&
                                       (!condition.is(Op::Access) || !dependence.readsCycle(premise, owner))));
    };
    Exprs presences;
    for (const Expr& factor : factors)
      presences.push_back(presenceOf(factor));
    Exprs certain{given};
    for (size_t number = 0; number < factors.size(); ++number) {
      const Expr factor = factors[number];
      if (factor->type == Type::Condition) {
        presences[number] = always();
        const auto followsFrom = [&](const Expr& premise) { return follows(factor, premise); };
        const bool staysOutermost =
            factor.is(Op::Access) && factor->free.size() == 1 && overlaps(factor->free, stepped);
        if (std::ranges::any_of(
                factorsOf(given),
                [&](const Expr& premise) { return staysOutermost ? premise == factor : followsFrom(premise); }) ||
            (!staysOutermost && std::ranges::any_of(presences, followsFrom)))
          factors[number] = always();
        else if (factor.is(Op::Any) && ranges.implies(multiply(presences), factor))
          factors[number] = always();
        presences[number] = factors[number];
      }
      if (factors[number].is(Op::Access) || factors[number].is(Op::Present) ||
          (isComparison(factor) && factor->type == Type::Condition))
        certain.push_back(presences[number]);
    }
    const Expr inside = multiply(certain);
    for (Expr& factor : factors)
      if (!factor.is(Op::Present))
        factor = withSimpleConditions(factor, inside, stepped, owner);
    return factors == factorsOf(expr) ? expr : multiply(factors);
  }

  /// `present` stays as it is beside a use of the same element, which is how it reads best.
  static bool isWorthExpanding(const Expr& factor, const Expr& product) {
    if (!factor.is(Op::Present))
      return factor->type == Type::Condition && (factor->free.empty() || containsOp(factor, Op::Present));
    return std::ranges::none_of(factorsOf(product), [&](const Expr& other) {
      return other->type == Type::Real && containsIf(other, [&](const Expr& part) { return part == factor[0]; });
    });
  }

  std::vector<const Equation*> equationsOf(TensorId tensor) const {
    std::vector<const Equation*> equations;
    for (const size_t position : definitions[tensor])
      equations.push_back(&program.equations[position]);
    return equations;
  }

  void examine(TensorId tensor) {
    std::vector<const Equation*> equations = equationsOf(tensor);
    // Zeros that only make elements present are not needed if another equation does that.
    for (const size_t position : definitions[tensor]) {
      Equation& zeros = program.equations[position];
      if (program[tensor].combine != Reducer::Sum || !isZeroTimesConditions(zeros.body) ||
          std::ranges::none_of(
              equations, [&](const Equation* other) { return other != &zeros && patterns.covers(*other, zeros); }))
        continue;
      zeros.body = never();
      std::erase(equations, &zeros);
    }
    if (program[tensor].isRelation) {
      ranges.learn(tensor, equations);
    } else {
      patterns.learn(tensor, equations);
      patterns.learnGuards(tensor, equations);
    }
    if (!isState(program, tensor))
      noteIfTrivial(tensor, equations);
  }

  /// Their ranges say how long a recurrence runs.
  IndexSet steppedIndices(const Equation& equation) const {
    IndexSet indices;
    if (const Stratum* cycle = dependence.cycleOf(equation.target))
      for (const size_t axis : steppedAxesOf(*cycle, equation.target))
        indices = indices | equation.indices[axis]->free;
    return indices;
  }

  void noteIfTrivial(TensorId id, const std::vector<const Equation*>& equations) {
    const Tensor& tensor = program[id];
    const auto* given = std::get_if<Elements>(&tensor.source);
    if (given && tensor.rank() == 0 && given->values.size() == 1)
      trivial.emplace(id, Equation{id, {}, real(given->values.front())});
    if (equations.size() != 1)
      return;
    Equation equation = *equations.front();
    const Exprs factors = factorsOf(equation.body);
    for (const Expr& factor : factors)
      if (factor.is(Op::Access) && factor->type == Type::Real && std::ranges::all_of(factors, [&](const Expr& other) {
            return &other == &factor || ranges.implies(patterns.withGuards(present(factor)), other);
          }))
        equation.body = factor;
    const Expr& body = equation.body;
    if (tensor.rank() == 0 && !tensor.isRelation && numberIn(body))
      trivial.emplace(id, Equation{id, {}, real(*numberIn(body))});
    if (body.is(Op::Access) && program[body->tensor].isRelation == tensor.isRelation &&
        arePlainIndices(equation.indices) && arePlainIndices(body->operands) &&
        body->free == freeIndices(equation.indices))
      trivial.emplace(id, equation);
  }

  Program& program;
  const Dependence dependence;
  const Definitions definitions;
  Ranges ranges;
  Patterns patterns;
  /// Constants and copies.
  std::map<TensorId, Equation> trivial;
};

} // namespace

void simplify(Program& program) {
  Simplifier(program).run();
}

} // namespace tl::ir
