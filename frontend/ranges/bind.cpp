#include "frontend/ranges/ranges.h"
#include "ir/equations/presence.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

void checkLastStep(const Ranges& ranges, const Expr& step, Span span) {
  const AxisRef axis{step->tensor, static_cast<size_t>(step->integer)};
  if (step.is(Op::LastStep) && !ranges.steps.isStepped(axis))
    ranges.draft.analysis.report(
        Error(span, "a star asks for the last step of {}, but no recurrence steps through that", ranges.describe(axis))
            .help("leave out the star, or write the position"));
}

class Binder {
public:
  Binder(Ranges& ranges, size_t position)
      : ranges(ranges), program(ranges.program), equation(program.equations[position]),
        origin(ranges.draft.origins[position]) {}

  Equation run() {
    for (Expr& position : equation.indices)
      position = withInnerRanges(position);
    equation.body = withInnerRanges(equation.body);
    const bool standsAlone = equation.body.is(Op::Normalise) || equation.body.is(Op::Gradient);
    // The equation of a normaliser's own temporary has the same indices, and binds them.
    if (equation.body == never() || (equation.body.is(Op::Normalise) && program[equation.body[0]->tensor].isTemporary &&
                                     isOfThisStatement(equation.body[0]->tensor)))
      return equation;
    const Expr factor = rangeFactor(equation.body, equation.allIndices(), {});
    if (factor != always())
      equation.body = standsAlone ? restrictWholeBody(factor) : factor * equation.body;
    return equation;
  }

private:
  bool isOfThisStatement(TensorId temporary) const {
    return std::ranges::all_of(ranges.definitions[temporary], [&](size_t at) {
      return ranges.draft.origins[at].statement == origin.statement && !ranges.draft.origins[at].isCopy;
    });
  }

  Expr withInnerRanges(const Expr& expr) {
    return rewrite(ranges.measured(expr, equation.target, origin.span), [&](const Expr& part) {
      checkLastStep(ranges, part, origin.span);
      if (!part->bindsIndices())
        return part;
      const Expr factor = rangeFactor(part[0], {part->indices.begin(), part->indices.end()}, part->free);
      return factor == always() ? part : withOperands(part, {factor * part[0]});
    });
  }

  Expr rangeFactor(const Expr& body, const IndexSet& indices, const IndexSet& known) {
    const Expr presence = presenceOf(body);
    Exprs factors;
    for (const Index& index : indices) {
      if (ranges.steps.isStep(index)) {
        const std::optional<TensorId> range = ranges.rangeOf(index, equation.target);
        if (!range)
          throw ranges.noRange(index, origin.span, false);
        factors.push_back(
            ranges.measured(ranges.steps.factorFor(program, index, *range, indices), equation.target, origin.span));
      } else if (const auto interval = ranges.intervalOf(ranges.nodeOf(index));
                 interval && (!ranges.confines(presence, index, equation.target) || feedsFromCycle(index))) {
        factors.push_back(program.access(*interval, {variable(index)}));
      }
    }
    while (true) {
      const IndexSet unbound = indices - boundIndices(presence * multiply(factors), known);
      if (unbound.empty())
        return multiply(factors);
      factors.push_back(firstRange(unbound, presence));
    }
  }

  /// The steps of an inner recurrence must be known before the outer one runs.
  bool feedsFromCycle(const Index& index) const {
    return ranges.steps.feeds(index) && std::ranges::any_of(accessesIn(equation), [&](const Expr& read) {
             return ranges.inSameCycle(read->tensor, equation.target);
           });
  }

  /// An index that an equality could give its value to comes last.
  Expr firstRange(const IndexSet& unbound, const Expr& presence) {
    std::vector<Index> order(unbound.begin(), unbound.end());
    const Exprs conditions = factorsOf(presence);
    std::ranges::stable_partition(order, [&](const Index& index) {
      return std::ranges::none_of(conditions, [&](const Expr& condition) {
        return condition.is(Op::Equal) && std::ranges::count(condition->operands, variable(index)) > 0;
      });
    });
    for (const Index& index : order)
      if (const std::optional<TensorId> range = ranges.rangeOf(index, equation.target))
        return program.access(*range, {variable(index)});
    throw ranges.noRange(order.front(), origin.span, !origin.ties);
  }

  /// A normaliser sees only what is in range; a gradient is cut down afterwards.
  Expr restrictWholeBody(const Expr& factor) {
    const Expr& body = equation.body;
    const Exprs& element = body[0]->operands;
    const TensorId temporary = ranges.draft.addTemporary(equation.target, false, element);
    const Expr stored = program.access(temporary, element);
    ranges.draft.add(temporary, element, body.is(Op::Gradient) ? body : factor * body[0], origin);
    if (body.is(Op::Gradient))
      return factor * stored;
    Exprs operands = body->operands;
    operands[0] = stored;
    return withOperands(body, std::move(operands));
  }

  Ranges& ranges;
  Program& program;
  Equation equation;
  const Origin origin;
};

} // namespace

void bindIndices(Ranges& ranges) {
  Program& program = ranges.program;
  Analysis& analysis = ranges.draft.analysis;
  // The equations that this adds are bound already.
  for (const Stratum& stratum : ranges.strata)
    for (const TensorId tensor : stratum.tensors)
      for (const size_t position : ranges.definitions[tensor]) {
        try {
          Equation bound = Binder(ranges, position).run();
          program.equations[position] = std::move(bound);
        } catch (Error& error) {
          analysis.report(std::move(error));
        }
      }
  for (const Query& query : program.queries)
    for (const Expr& position : query.indices)
      checkLastStep(ranges, position, analysis.spanAt(query.location));
  for (size_t variable = 0; variable < analysis.variables.size(); ++variable)
    analysis.variables[variable].range = ranges.intervalOf(ranges.nodeOf(ranges.draft.indices[variable]));
}

} // namespace tl::frontend
