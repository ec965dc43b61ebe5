#include "ir/horn/proofs.h"

#include "ir/equations/presence.h"
#include "ir/equations/reach.h"
#include "ir/equations/strata.h"
#include "ir/horn/writer.h"

#include <algorithm>
#include <fmt/format.h>

namespace tl::ir {
namespace {

/// Each derived relation gets the height of each tuple's lowest proof, as a `min=` tensor, and a relation of the
/// tuples that the fact's proof may need.
///
///     A(x, z) :- A(x, y), P(y, z).   gives   Height[x, z] min= P(y, z) (Height[x, y] + 1)
///                                            Step(x, y, z) :- Needed(x, z), P(y, z), Height[x, y] < Height[x, z].
///                                            Needed(x, y) :- Step(x, y, z).
class Inquirer {
public:
  Inquirer(Program& program, const Expr& fact, size_t namedCount)
      : program(program), fact(fact), namedCount(namedCount), definitions(program) {}

  Inquiry run() {
    program.queries.clear();
    program.outputs.clear();
    dropNeedlessTraining(program, {fact->tensor});
    findFixedAxes();
    const Expr holds = asKnown(fact);
    inquiry.verdict = ask(fact->tensor, holds).query;
    if (!isDerived(fact))
      return inquiry;
    PartWriter(program, fact->tensor).write(derived.at(fact->tensor).needed, fact->operands, holds);
    for (size_t next = 0; next < pending.size(); ++next)
      for (const Rule& rule : rulesFor(pending[next]))
        addSteps(rule);
    for (const Rule& rule : rulesFor(fact->tensor))
      if (!dataOf(rule))
        addAttempt(rule, negation(holds));
    return inquiry;
  }

private:
  struct Derived {
    TensorId heights{}, needed{};
  };

  bool isNamed(const Expr& condition) const {
    return isRelationAtom(condition) && size_t(condition->tensor) < namedCount;
  }
  bool isDerived(const Expr& condition) const { return isNamed(condition) && !definitions[condition->tensor].empty(); }

  std::vector<Rule> rulesFor(TensorId relation) const {
    std::vector<Rule> rules;
    for (const size_t position : definitions[relation])
      std::ranges::copy(rulesIn(program, program.equations[position]), std::back_inserter(rules));
    return rules;
  }

  std::optional<TensorId> dataOf(const Rule& rule) const {
    for (const Expr& atom : rule.atoms())
      if (const Tensor& part = program[atom->tensor];
          !isNamed(atom) && !part.isComputed() && part.interval() == nullptr && atom->operands == rule.head->operands)
        return atom->tensor;
    return std::nullopt;
  }

  /// On an axis that the fact's own cycle leaves alone, only the fact's value matters.
  void findFixedAxes() {
    for (const Stratum& stratum : stratify(program))
      if (stratum.contains(fact->tensor))
        for (const auto& axes : invariantAxes(program, definitions, stratum.tensors))
          for (const auto& [relation, axis] : axes)
            fixedAxes[relation].emplace(axis, fact[axes.at(fact->tensor)]);
  }

  const Derived& partsOf(TensorId relation) {
    if (!derived.contains(relation)) {
      PartWriter writer(program, relation);
      const Exprs tuple = program.freshIndices(relation);
      derived[relation] = {writer.declare("Height", false, tuple, Reducer::Min), writer.declare("Needed", true, tuple)};
      pending.push_back(relation);
      inquiry.searches.insert(derived[relation].needed);
    }
    return derived[relation];
  }

  Expr heightOf(const Expr& atom) { return program.access(partsOf(atom->tensor).heights, atom->operands); }
  /// The heights have the same tuples as the relation, which then need not be computed as well.
  Expr asKnown(const Expr& condition) { return isDerived(condition) ? present(heightOf(condition)) : condition; }

  /// A new relation of the free indices, as an atom.
  Expr relationFor(TensorId owner, const Expr& condition) {
    if (condition->free.size() > mostColumns)
      throw ProgramError(program[owner].location, fmt::format("'why' takes rules of up to {} indices", mostColumns));
    const Exprs values = variables({condition->free.begin(), condition->free.end()});
    PartWriter writer(program, owner);
    const TensorId relation = writer.declare("Step", true, values);
    if (condition != never())
      writer.write(relation, values, condition);
    return program.access(relation, values);
  }

  Valuations ask(TensorId owner, const Expr& condition) {
    const Expr atom = relationFor(owner, condition);
    inquiry.searches.insert(atom->tensor);
    program.queries.push_back(
        {atom->tensor, atom->operands, program[atom->tensor].name, true, false, program[owner].location});
    return {program.queries.size() - 1, {condition->free.begin(), condition->free.end()}};
  }

  Expr answerTo(const Valuations& asked) const {
    const Query& query = program.queries[asked.query];
    return program.access(query.tensor, query.indices);
  }

  /// Each computed position becomes an index, which also keeps the heights from being taken for a recurrence.
  Rule withPlainPositions(Rule rule, Exprs& equalities) const {
    const auto plain = [&](const Expr& position) {
      if (position.is(Op::Index) || position.is(Op::Integer) || position.is(Op::Symbol))
        return position;
      const Expr index = variable(Index::fresh("k", position->type));
      equalities.push_back(binary(Op::Equal, index, position));
      return index;
    };
    rule.head = mapOperands(rule.head, plain);
    for (Expr& condition : rule.conditions)
      condition = isNamed(condition) ? mapOperands(condition, plain) : condition;
    return rule;
  }

  void addSteps(const Rule& written) {
    Exprs conditions;
    const Rule rule = withPlainPositions(written, conditions);
    const TensorId relation = rule.head->tensor;
    const std::optional<TensorId> data = dataOf(written);
    for (const auto& [axis, value] : fixedAxes[relation])
      conditions.push_back(binary(Op::Equal, rule.head[axis], value));
    conditions.insert(conditions.end(), rule.conditions.begin(), rule.conditions.end());
    if (multiply(conditions) == never())
      return;
    // A comparison of reals is a condition only in a rule.
    if (multiply(conditions)->type != Type::Condition) {
      conditions.push_back(relationFor(relation, multiply(conditions)));
      std::erase_if(conditions, [](const Expr& condition) { return condition->type != Type::Condition; });
    }
    std::optional<Expr> tallest;
    Exprs descents{program.access(partsOf(relation).needed, rule.head->operands)};
    for (Expr& condition : conditions) {
      if (!isDerived(condition))
        continue;
      tallest = tallest ? call(Function::Max, {*tallest, heightOf(condition)}) : heightOf(condition);
      descents.push_back(binary(Op::Less, heightOf(condition), heightOf(rule.head)));
      condition = asKnown(condition);
    }
    program.equations.push_back(
        {partsOf(relation).heights, rule.head->operands,
         renameBound(multiply(conditions)) * (tallest ? *tallest + real(1) : real(data ? 0 : 1)), rule.location});
    const Valuations instances = ask(relation, multiply(conditions) * multiply(descents));
    for (const Expr& premise : rule.conditions)
      if (isDerived(premise))
        PartWriter(program, relation).write(partsOf(premise->tensor).needed, premise->operands, answerTo(instances));
    inquiry.steps.push_back({rule, data, instances});
  }

  /// As written, but that a condition waits until its indices have values, and one that shares none goes last.
  static Exprs::iterator nextCondition(Exprs& waiting, const IndexSet& known) {
    const auto isReady = [&](const Expr& condition) {
      return isSubset(condition->free, boundIndices(condition, known));
    };
    const auto linked = std::ranges::find_if(waiting, [&](const Expr& condition) {
      return isReady(condition) &&
             (!isRelationAtom(condition) || condition->free.empty() || overlaps(condition->free, known));
    });
    return linked != waiting.end() ? linked : std::ranges::find_if(waiting, isReady);
  }

  void addAttempt(const Rule& rule, const Expr& isFalse) {
    Attempt attempt{rule.location};
    Exprs waiting;
    IndexSet known;
    for (size_t axis = 0; axis < fact->operands.size(); ++axis) {
      if (const Expr& position = rule.head[axis]; position.is(Op::Index) && known.insert(position->index()).second)
        attempt.given.emplace(position->index(), fact[axis]);
      else
        waiting.push_back(binary(Op::Equal, position, fact[axis]));
    }
    attempt.headConditions = {waiting.begin(), waiting.end()};
    waiting.insert(waiting.end(), rule.conditions.begin(), rule.conditions.end());
    for (Expr soFar = isFalse; !waiting.empty();) {
      const auto next = nextCondition(waiting, known);
      if (next == waiting.end())
        throw std::logic_error("no condition of a rule gives its indices values");
      const Expr condition = attempt.conditions.emplace_back(*next);
      waiting.erase(next);
      known = known | condition->free;
      soFar = soFar * substitute(asKnown(condition), attempt.given);
      if (waiting.empty() || soFar == never())
        break;
      soFar = answerTo(attempt.passed.emplace_back(ask(fact->tensor, soFar)));
    }
    inquiry.attempts.push_back(std::move(attempt));
  }

  Program& program;
  const Expr fact;
  const size_t namedCount;
  const Definitions definitions;
  std::map<TensorId, std::map<size_t, Expr>> fixedAxes;
  std::map<TensorId, Derived> derived;
  /// The keys of `derived`, in the order in which they were met.
  std::vector<TensorId> pending;
  Inquiry inquiry;
};

} // namespace

Inquiry inquire(Program& program, const Expr& fact, size_t namedCount) {
  return Inquirer(program, fact, namedCount).run();
}

} // namespace tl::ir
