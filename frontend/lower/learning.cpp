// `learn` and `minimize`.
#include "frontend/lower/expressions.h"
#include "ir/equations/spelling.h"

#include <fmt/ranges.h>

namespace tl::frontend {
namespace {

using namespace ir;
using ast::Kind;
using ast::Statement;

/// For each tensor that is not only added, the axes that a use of it sums. Of several uses, that which sums fewest
/// counts, since a penalty on its weights sums them all.
class SummedAxes {
public:
  explicit SummedAxes(const Analysis& analysis) : analysis(analysis) {
    for (const Statement& statement : analysis.statements)
      if (statement.kind == Statement::Kind::Equation && !analysis[statement.head.tensor].isRelation)
        look(statement.body, statement.word.empty() && analysis[statement.head.tensor].definitions.size() > 1);
  }
  std::map<TensorId, std::set<size_t>> found;

private:
  void look(const ast::Expr& expr, bool isAdded) {
    if (expr.isCall("grad"))
      return;
    if (expr.is(Kind::Access) && !isAdded && analysis[expr.tensor].isLearned) {
      std::set<size_t> axes;
      for (size_t axis = 0; axis < expr.operands.size(); ++axis)
        if (expr[axis].is(Kind::Index) && !analysis.variables[*expr[axis].variable].isOnLeft)
          axes.insert(axis);
      const auto order = [](const std::set<size_t>& some) { return std::tuple(some.empty(), some.size(), some); };
      std::set<size_t>& best = found.emplace(expr.tensor, axes).first->second;
      if (order(axes) < order(best))
        best = axes;
    }
    for (const ast::Expr& operand : expr.operands)
      if (isDistanceOfParameters(expr, operand))
        std::ranges::for_each(operand.operands, [&](const ast::Expr& term) { look(term, false); });
      else
        look(operand, expr.is(Kind::Sum) || (isAdded && expr.is(Kind::Negate)));
  }

  /// As `(E[x, d] - E[y, d])^2`, which has no gradient while its terms are 0.
  bool isDistanceOfParameters(const ast::Expr& outer, const ast::Expr& inner) const {
    return (outer.is(Kind::Power) || outer.isCall("abs")) && inner.is(Kind::Sum) &&
           std::ranges::all_of(inner.operands, [&](const ast::Expr& term) {
             return term.is(Kind::Access) && analysis[term.tensor].isLearned;
           });
  }

  const Analysis& analysis;
};

/// The longest axis that is not summed is taken as the outputs; any other counts layers or heads.
Expr glorot(Draft& draft, TensorId tensor, const Exprs& element, const std::set<size_t>& summed) {
  Expr inputs = integer(1);
  Expr outputs = integer(1);
  for (size_t axis = 0; axis < element.size(); ++axis) {
    const Expr size = draft.measure(Measure::Size, element[axis]->index());
    if (summed.contains(axis))
      inputs = inputs * size;
    else
      outputs = outputs == integer(1) ? size : call(Function::Max, {outputs, size});
  }
  return call(Function::Sqrt, {real(6) / (inputs + outputs)}) *
         (real(2) * draft.draw(Op::Uniform, tensor, element) - real(1));
}

TensorId scalarNamedBy(const Analysis& analysis, const ast::Expr& name, std::string_view role) {
  if (!name.is(Kind::Access) || !analysis.findScalar(name.text))
    throw Error(name.span, "{} must be the name of a real scalar", role);
  return name.tensor;
}

void setBatch(Training& training, const ast::Expr& name) {
  if (name.operands.empty() || name.isRound)
    throw Error(name.span, "'batch' names the indices to take in batches").help("write it as batch[e] = 64");
  for (const ast::Expr& index : name.operands) {
    if (!index.is(Kind::Name) || !index.isLowerCase || std::ranges::count(training.batchIndices, index.text) > 0)
      throw Error(index.span, "expected another index of the loss");
    training.batchIndices.push_back(index.text);
  }
}

} // namespace

void lowerStartValues(Draft& draft) {
  const SummedAxes uses(draft.analysis);
  draft.analysis.forEachStatement([&](const Statement& statement) {
    if (!statement.isLearned)
      return;
    const TensorId tensor = statement.head.tensor;
    const Exprs element = ExpressionLowering(draft, statement, tensor).left();
    if (!arePlainIndices(element))
      throw Error(statement.head.span, "a whole tensor is learned, so each axis needs an index of its own");
    if (statement.kind != Statement::Kind::Learn)
      return;
    const auto use = uses.found.find(tensor);
    draft.add(tensor, element, use == uses.found.end() ? real(0) : glorot(draft, tensor, element, use->second),
              draft.originOf(statement));
  });
}

void lowerTraining(Draft& draft, const Statement& statement) {
  Analysis& analysis = draft.analysis;
  if (draft.program.training)
    throw Error(statement.span, "a program trains once")
        .help("add the losses up, or save the parameters and train them further in a second program")
        .note(analysis.spanAt(draft.program.training->location), "it also trains here");
  if (statement.options.size() != 1 || !optimiserNames.find(statement.options.front().text))
    throw Error(statement.options.empty() ? statement.span : statement.options.back().span, "expected one optimiser")
        .help("write 'with' and sgd, adam or adamw, as in: with adam(rate = 0.01, epochs = 100)");
  const ast::Expr& optimiser = statement.options.front();
  Training training{.loss = scalarNamedBy(analysis, statement.head, "the loss"),
                    .maximize = statement.word == "maximize",
                    .optimiser = *optimiserNames.find(optimiser.text),
                    .location = analysis.locate(statement.span)};
  std::vector<std::string> known{"rate", "clip", "epochs", "steps", "batch", "counter", "best"};
  if (training.optimiser != Optimiser::Adam)
    known.emplace_back(training.optimiser == Optimiser::Sgd ? "momentum" : "decay");
  ExpressionLowering lowering(draft, statement, training.loss);
  std::set<std::string> given;
  for (const ast::Expr& option : optimiser.operands) {
    if (!option.is(Kind::Option))
      throw Error(option.span, "expected an option with its name, such as rate = 0.01");
    const std::string& name = option[0].text;
    if (std::ranges::count(known, name) == 0 || (name != "batch" && !option[0].is(Kind::Name)))
      throw Error(option[0].span, "'{}' has no option '{}'", optimiser.text, name)
          .help("it takes {}", fmt::join(known, ", "))
          .suggest(name, known);
    if (!given.insert(name).second)
      throw Error(option[0].span, "'{}' is given twice", name);
    if (name == "counter" || name == "best") {
      (name == "best" ? training.best : training.counter) = scalarNamedBy(analysis, option[1], "'" + name + "'");
      if (name == "counter" && !analysis[*training.counter].definitions.empty())
        throw Error(option[1].span, "'{}' counts the steps, so it can have no definition of its own", option[1].text);
      continue;
    }
    if (name == "batch")
      setBatch(training, option[0]);
    training.options.emplace(name, lowering.value(option[1]));
  }
  if (!given.contains("epochs") && !given.contains("steps"))
    throw Error(optimiser.span, "how long should '{}' train?", optimiser.text).help("give it epochs = N or steps = N");
  draft.program.training = std::move(training);
}

} // namespace tl::frontend
