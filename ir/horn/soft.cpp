#include "ir/horn/soft.h"

#include "ir/equations/reach.h"
#include "ir/equations/strata.h"
#include "ir/horn/rules.h"
#include "ir/horn/writer.h"
#include "runtime/horn/constants.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::ir {
namespace {

/// Each relation in the ground program has its tuples numbered. Its tuple `n` is atom `n * relations + slot`, and
/// instance `n` of a rule is ground rule `n * rules + its position`.
class Grounding {
public:
  Grounding(Program& program, TensorId result, const SoftCall& call)
      : program(program), result(result), call(call), writer(program, result), definitions(program),
        strata(stratify(program)) {}

  void run() {
    for (const auto& belief : call.beliefs)
      uncertain.insert(belief.first);
    uncertain = dependentsOf(program, uncertain);
    addRelation(call.goal, call.possible);
    for (size_t next = 0; next < relations.size(); ++next)
      if (uncertain.contains(relations[next].original))
        takeRulesOf(next);
    for (const auto& belief : call.beliefs)
      if (!slots.contains(belief.first))
        throw ProgramError(program[result].location, fmt::format("the rules for '{}' do not use '{}'",
                                                                 program[call.goal].name, program[belief.first].name));
    const Exprs occurrence(2, number);
    GammaCall gamma{writer.declare("Body", true, occurrence),
                    writer.declare("Head", true, occurrence),
                    writer.declare("Belief", false, {number}),
                    call.options,
                    {writer.declare("Atom", true, {number})}};
    for (size_t slot = 0; slot < relations.size(); ++slot)
      addAtoms(slot, gamma);
    for (size_t position = 0; position < rules.size(); ++position)
      addInstances(position, gamma);
    const TensorId last = writer.declare("Last", false, {number});
    defineGamma(program, last, gamma);
    const Exprs tuple = program.freshIndices(call.goal);
    writer.write(result, tuple, numbered(relations.front().numbers, tuple) * program.access(last, {atomNumber(0)}));
  }

private:
  struct Relation {
    TensorId original{};
    /// Its tuples that are atoms, the same with their numbers, and those of an uncertain one that are facts.
    TensorId tuples{}, numbers{};
    std::optional<TensorId> facts;
  };

  TensorId numbersFor(TensorId relation) {
    Exprs columns = program.freshIndices(relation);
    columns.push_back(number);
    const TensorId numbers = writer.declare("Number", true, columns);
    program[numbers].source = Primitive{runtime::Operator::Numbered, {relation}};
    return numbers;
  }

  TensorId declareLike(TensorId relation) {
    const std::string& name = program[relation].name;
    return writer.declare(name.substr(0, name.find('\'')), true, program.freshIndices(relation));
  }

  void addRelation(TensorId original, TensorId tuples) {
    slots.emplace(original, relations.size());
    relations.push_back({original, tuples, numbersFor(tuples)});
  }

  Expr numbered(TensorId numbers, Exprs tuple, const std::optional<Expr>& index = std::nullopt) const {
    tuple.push_back(index.value_or(number));
    return program.access(numbers, std::move(tuple));
  }
  Expr atomNumber(size_t slot) const { return integer(int64_t(relations.size())) * number + integer(int64_t(slot)); }

  /// The beliefs replace a relation's facts and rules, but for its recursive ones.
  bool stays(const Rule& rule) const {
    const auto isHome = [&](const Stratum& stratum) { return stratum.contains(rule.head->tensor); };
    const Stratum& home = *std::ranges::find_if(strata, isHome);
    return !call.beliefs.contains(rule.head->tensor) ||
           std::ranges::any_of(rule.atoms(), [&](const Expr& atom) { return home.contains(atom->tensor); });
  }

  [[noreturn]] void refuse(const Location& location, TensorId used) const {
    throw ProgramError(location, fmt::format("'soft' on line {} needs Horn rules, but this uses '{}', which is "
                                             "uncertain there, other than as a plain condition",
                                             program[result].location.line, program[used].name));
  }

  void requireHorn(const Rule& rule) const {
    Exprs others = rule.head->operands;
    for (const Expr& condition : rule.conditions)
      for (const Expr& part : isRelationAtom(condition) ? condition->operands : Exprs{condition})
        others.push_back(part);
    for (const Expr& other : others)
      visit(other, [&](const Expr& part) {
        if (part.is(Op::Access) && uncertain.contains(part->tensor))
          refuse(rule.location, part->tensor);
      });
    for (const Expr& atom : rule.atoms())
      if (uncertain.contains(atom->tensor) && !program[atom->tensor].isComputed() &&
          !call.beliefs.contains(atom->tensor))
        refuse(rule.location, atom->tensor);
  }

  void takeRulesOf(size_t slot) {
    const TensorId original = relations[slot].original;
    if (const auto belief = call.beliefs.find(original); belief != call.beliefs.end()) {
      const Exprs tuple = program.freshIndices(original);
      writer.write(relations[slot].tuples, tuple, present(program.access(belief->second, tuple)));
    }
    for (const size_t position : definitions[original])
      for (const Rule& rule : rulesIn(program, program.equations[position]))
        if (stays(rule))
          take(slot, rule);
  }

  void take(size_t slot, const Rule& rule) {
    requireHorn(rule);
    const Exprs atoms = rule.atoms();
    if (std::ranges::none_of(atoms, [&](const Expr& atom) { return uncertain.contains(atom->tensor); })) {
      if (!relations[slot].facts)
        relations[slot].facts = declareLike(relations[slot].original);
      writer.write(*relations[slot].facts, rule.head->operands, multiply(rule.conditions));
      return;
    }
    for (const Expr& atom : atoms)
      if (!slots.contains(atom->tensor) && program[atom->tensor].interval() == nullptr)
        addRelation(atom->tensor, declareLike(atom->tensor));
    writer.write(relations[slot].tuples, rule.head->operands, whereItMayHold(rule));
    rules.push_back(rule);
  }

  Expr whereItMayHold(const Rule& rule) const {
    Exprs conditions = rule.conditions;
    for (Expr& condition : conditions)
      if (isRelationAtom(condition) && uncertain.contains(condition->tensor))
        condition = program.access(relations[slots.at(condition->tensor)].tuples, condition->operands);
    return multiply(conditions);
  }

  void addAtoms(size_t slot, const GammaCall& gamma) {
    const Relation& relation = relations[slot];
    const Exprs tuple = program.freshIndices(relation.original);
    const Expr isAtom = numbered(relation.numbers, tuple);
    writer.write(gamma.ranges.front(), {atomNumber(slot)}, isAtom);
    if (const auto belief = call.beliefs.find(relation.original); belief != call.beliefs.end()) {
      const Expr value = program.access(belief->second, tuple);
      writer.write(gamma.state, {atomNumber(slot)}, isAtom * value);
      requireBelief(value);
    } else if (relation.facts) {
      writer.write(relation.tuples, tuple, program.access(*relation.facts, tuple));
      writer.write(gamma.state, {atomNumber(slot)}, isAtom * program.access(*relation.facts, tuple));
    } else if (!uncertain.contains(relation.original)) {
      writer.write(gamma.state, {atomNumber(slot)}, isAtom);
    }
  }

  /// The oracle would name only the atom's number. A check cannot follow the steps of training.
  void requireBelief(const Expr& value) {
    if (program.training)
      return;
    const std::vector<std::string_view> blanks(value->operands.size(), "{}");
    const std::string element = blanks.empty() ? "" : fmt::format("[{}]", fmt::join(blanks, ", "));
    const Expr distance = ir::call(Function::Abs, {value - real(0.5)});
    program.checks.push_back(
        {result, present(value) * binary(Op::Less, real(0.5 + horn::stateSlack), distance),
         fmt::format("'soft' needs beliefs from 0 to 1, but {}{} is not one", program[value->tensor].name, element),
         value->operands, program[result].location});
  }

  void addInstances(size_t position, const GammaCall& gamma) {
    const Rule& rule = rules[position];
    Exprs atoms = rule.atoms();
    std::erase_if(atoms, [&](const Expr& atom) { return !slots.contains(atom->tensor); });
    const IndexSet indices = freeIndices(atoms) | rule.head->free;
    if (indices.size() >= mostColumns)
      throw ProgramError(rule.location, fmt::format("'soft' takes rules of up to {} indices", mostColumns - 1));
    const Exprs values = variables({indices.begin(), indices.end()});
    const TensorId instances = writer.declare("Instance", true, values);
    writer.write(instances, values, whereItMayHold(rule));
    const Expr instance = variable(Index::fresh("r", Type::Integer));
    const Expr isInstance = numbered(numbersFor(instances), values, instance);
    const Expr groundRule = integer(int64_t(rules.size())) * instance + integer(int64_t(position));
    const auto link = [&](TensorId side, const Expr& atom) {
      const size_t slot = slots.at(atom->tensor);
      writer.write(side, {groundRule, atomNumber(slot)},
                   isInstance * numbered(relations[slot].numbers, atom->operands));
    };
    link(gamma.head, rule.head);
    for (const Expr& atom : atoms) {
      link(gamma.body, atom);
      if (!uncertain.contains(atom->tensor))
        writer.write(relations[slots.at(atom->tensor)].tuples, atom->operands, program.access(instances, values));
    }
  }

  Program& program;
  const TensorId result;
  const SoftCall& call;
  PartWriter writer;
  const Definitions definitions;
  const std::vector<Stratum> strata;
  const Expr number = variable(Index::fresh("n", Type::Integer));
  /// All that depends on a relation with beliefs.
  std::set<TensorId> uncertain;
  /// The goal is the first.
  std::vector<Relation> relations;
  std::map<TensorId, size_t> slots;
  std::vector<Rule> rules;
};

} // namespace

void defineSoft(Program& program, TensorId result, const SoftCall& call) {
  Grounding(program, result, call).run();
}

} // namespace tl::ir
