#include "driver/why/details.h"

#include "ir/horn/writer.h"

namespace tl::driver {
namespace {

using namespace ir;

/// The real sides that read a tensor, those of a negated comparison included.
Exprs numbersIn(const Expr& comparison) {
  Exprs numbers;
  for (const Expr& written : comparison->operands) {
    const Expr& side = written.is(Op::Whole) ? written[0] : written;
    if (isComparison(side))
      for (const Expr& inner : numbersIn(side))
        numbers.push_back(inner);
    else if (side->type == Type::Real && containsOp(side, Op::Access))
      numbers.push_back(side);
  }
  return numbers;
}

class Asker {
public:
  Asker(Program& program, Inquiry& inquiry) : program(program), inquiry(inquiry) {}

  Details run() {
    for (const ProofSteps& steps : inquiry.steps)
      for (const Expr& condition : steps.rule.conditions)
        askForNumbers(condition, {}, answerTo(steps.instances.query));
    for (const Attempt& attempt : inquiry.attempts)
      for (size_t at = 0; at < attempt.conditions.size(); ++at) {
        const Expr& condition = attempt.conditions[at];
        const Expr isTried = at == 0 ? negation(answerTo(inquiry.verdict)) : answerTo(attempt.passed[at - 1].query);
        askForNumbers(condition, attempt.given, isTried);
        if (condition.is(Op::Not) && condition[0].is(Op::Exists))
          ask(condition, condition[0][0], attempt.given, isTried);
      }
    return std::move(details);
  }

private:
  Expr answerTo(size_t query) const {
    return program.access(program.queries[query].tensor, program.queries[query].indices);
  }

  void askForNumbers(const Expr& condition, const Substitution& given, const Expr& isTried) {
    for (const Expr& number : isComparison(condition) ? numbersIn(condition) : Exprs())
      if (isSubset(substitute(number, given)->free, isTried->free))
        ask(condition, number, given, isTried);
  }

  void ask(const Expr& condition, const Expr& subject, const Substitution& given, const Expr& isTried) {
    const Expr asked = substitute(subject, given);
    const Expr body = exists(isTried->free - asked->free, isTried) * asked;
    if (body == never() || asked->free.size() > mostColumns)
      return;
    const IndexSet key = asked->free & isTried->free, own = asked->free - key;
    std::vector<Index> indices(key.begin(), key.end());
    indices.insert(indices.end(), own.begin(), own.end());
    const bool isRelation = subject->type == Type::Condition;
    PartWriter writer(program, program.queries[inquiry.verdict].tensor);
    const TensorId detail = writer.declare("Detail", isRelation, variables(indices));
    writer.write(detail, variables(indices), body);
    inquiry.searches.insert(detail);
    details[&condition].push_back({subject, {program.queries.size(), indices}, key.size()});
    program.queries.push_back(
        {detail, variables(indices), program[detail].name, isRelation, false, program[detail].location});
  }

  Program& program;
  Inquiry& inquiry;
  Details details;
};

} // namespace

Details askForDetails(Program& program, Inquiry& inquiry) {
  return Asker(program, inquiry).run();
}

} // namespace tl::driver
