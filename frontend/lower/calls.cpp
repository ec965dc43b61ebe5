// Functions, normalisers and explicit reductions.
#include "frontend/builtins.h"
#include "frontend/lower/conditions.h"
#include "frontend/lower/expressions.h"
#include "frontend/size_limits.h"
#include "ir/equations/presence.h"
#include "ir/equations/spelling.h"

#include <limits>

namespace tl::frontend {

using namespace ir;
using ast::Kind;

namespace {

/// What is repeated at each level of nesting would grow without bound.
const Expr& repeatable(const Expr& expr, Span span) {
  size_t count = 0;
  if (containsIf(expr, [&](const Expr&) { return ++count > limits::repeatedOperations; }))
    throw Error(span, "this argument comes to more than {} operations", limits::repeatedOperations)
        .help("give a part of it an equation of its own");
  return expr;
}

enum class Masking : uint8_t { None, ByRelation, ByMask };

Masking maskingOf(const Expr& term, const IndexSet& dotted) {
  Masking masking = Masking::None;
  for (const Expr& guard : factorsOf(presenceOf(term)))
    if (overlaps(guard->free, dotted))
      visit(guard, [&](const Expr& part) {
        if (overlaps(part->free, dotted) && (part.is(Op::Not) || isComparison(part)))
          masking = Masking::ByMask;
        else if (part.is(Op::Access) && part->type == Type::Condition && overlaps(part->free, dotted))
          masking = std::max(masking, Masking::ByRelation);
      });
  return masking;
}

bool undoesMask(const Expr& expr, const IndexSet& dotted) {
  if (expr.is(Op::Add)) {
    std::set<Masking> found;
    for (const Expr& term : expr->operands)
      found.insert(maskingOf(term, dotted));
    if (found.contains(Masking::ByMask) && found.contains(Masking::None))
      return true;
  }
  if (maskingOf(multiply(guardsOf(expr)), dotted) == Masking::ByMask)
    return false;
  return std::ranges::any_of(expr->operands, [&](const Expr& operand) { return undoesMask(operand, dotted); });
}

} // namespace

Expr ExpressionLowering::stored(const Expr& body, const IndexSet& axes) {
  const Exprs positions = variablesOf(axes);
  if (positions.size() > limits::rank)
    throw Error(statement.span, "a part of this equation has {} indices, and the limit is {}", positions.size(),
                limits::rank);
  const TensorId temporary = draft.addTemporary(target, false, positions);
  draft.addTerms(temporary, positions, body, origin);
  return draft.program.access(temporary, positions);
}

Expr ExpressionLowering::call(const ast::Expr& expr) {
  const std::string& name = expr.text;
  if (expr.isExternal) {
    Node node{.op = Op::Extern, .type = Type::Real, .text = name};
    for (const ast::Expr& operand : expr.operands)
      node.operands.push_back(value(operand));
    return Expr(std::move(node));
  }
  if (name == "grad" || normaliserNames.find(name)) {
    const Expr body = name == "grad" ? gradient(expr) : normaliser(expr);
    return body.is(Op::Access) ? body : stored(body, body->free);
  }
  if (isHornOperator(name))
    return hornCall(expr);
  if (name == "size")
    return draft.measure(Measure::Size, draft.indices[*expr[0].variable]);
  if (name == "uniform" || name == "normal")
    return draft.draw(name == "uniform" ? Op::Uniform : Op::Normal, target, leftPositions);
  if (name == "concat")
    throw Error(expr.span, "'concat' must be the whole right side").help("give it an equation of its own");
  if (name == "sig")
    return sigmoid(expr);

  Exprs operands = operandsOf(expr);
  if (name == "present") {
    if (!operands[0].is(Op::Access))
      throw Error(expr[0].span, "'present' takes one element of a tensor").help("write it as present(T[i, j])");
    return present(operands[0]);
  }
  if (name == "match")
    return Expr(Node{.op = Op::Match, .operands = {operands[0]}, .text = expr[1].text});
  if (name == "cat") {
    for (Expr& part : operands)
      part = part->type == Type::Symbol ? part : whole(part);
    return Expr(Node{.op = Op::Concatenate, .type = Type::Symbol, .operands = std::move(operands)});
  }
  if (name == "dropout")
    operands.push_back(draft.draw(Op::Uniform, target,
                                  operands[0].is(Op::Access) ? operands[0]->operands : variablesOf(operands[0]->free)));
  return ir::call(*functionNames.find(name), std::move(operands));
}

Expr ExpressionLowering::sigmoid(const ast::Expr& expr) {
  const Expr argument = value(expr[0]);
  if (expr.operands.size() == 1)
    return ir::call(Function::Sigmoid, {argument});
  const Expr temperature = value(expr[1]);
  if (const std::optional<Constant> constant = constantIn(analysis, expr[1], false))
    return constant->real == 0 ? ir::call(Function::Step, {argument})
                               : ir::call(Function::Sigmoid, {argument / temperature});
  // A factor of 0 does not hide a NaN, so the branch that is not taken must stay finite too.
  const Expr isZero = binary(Op::Equal, repeatable(temperature, expr[1].span), real(0));
  return binary(Op::NotEqual, temperature, real(0)) *
             ir::call(Function::Sigmoid, {repeatable(argument, expr[0].span) / (temperature + isZero)}) +
         isZero * ir::call(Function::Step, {argument});
}

Expr ExpressionLowering::normaliser(const ast::Expr& expr) {
  const IndexSet onLeft = freeIndices(leftPositions);
  const IndexSet over = dotted.empty() && onLeft.size() == 1 ? onLeft : dotted;
  usedDots = true;
  if (over.empty())
    throw Error(expr.span, "which index does '{}' normalise over?", expr.text)
        .help("put a dot after that index on the left, as in {}[i, j.]", analysis[target].name);
  Expr argument = value(expr[0]);
  for (const Index& index : over - argument->free)
    throw Error(expr[0].span, "'{}' normalises over '{}', but its argument does not have that index", expr.text,
                index.name);
  if (undoesMask(repeatable(argument, expr[0].span), over))
    throw Error(expr[0].span, "a term with no mask is added to a masked one, which would undo the mask")
        .help("mask the whole sum, as in (q <= p) (A[p, q] + B[p, q])");
  const Normaliser kind = *normaliserNames.find(expr.text);
  const IndexSet axes = kind == Normaliser::Sample ? argument->free | onLeft : argument->free;
  if (!argument.is(Op::Access) || argument->type != Type::Real || !arePlainIndices(argument->operands) ||
      argument->free != axes)
    argument = stored(argument, axes);
  Node node{.op = Op::Normalise,
            .type = Type::Real,
            .operands = {argument},
            .indices = {over.begin(), over.end()},
            .normaliser = kind};
  if (kind == Normaliser::Sample)
    node.operands.push_back(draft.draw(Op::Uniform, target, variablesOf(axes)));
  return Expr(std::move(node));
}

/// Gives an access to the whole gradient, unless the indices are plain.
Expr ExpressionLowering::gradient(const ast::Expr& expr) {
  if (!expr[0].is(Kind::Access) || !analysis.findScalar(expr[0].text))
    throw Error(expr[0].span, "'grad' takes the name of a real scalar first").help("write it as grad(Loss, W[i, j])");
  const Expr element = value(expr[1]);
  if (!element.is(Op::Access) || element->type != Type::Real)
    throw Error(expr[1].span, "a gradient is taken with respect to a real tensor")
        .help("write it as grad(Loss, W[i, j])");
  const auto at = [&](const Exprs& positions) {
    return Expr(Node{.op = Op::Gradient,
                     .type = Type::Real,
                     .operands = {draft.program.access(element->tensor, positions)},
                     .tensor = expr[0].tensor});
  };
  if (arePlainIndices(element->operands))
    return at(element->operands);
  const Exprs all = draft.program.freshIndices(element->tensor);
  const TensorId temporary = draft.addTemporary(target, false, all);
  draft.add(temporary, all, at(all), {origin.statement, origin.span, true, true});
  return draft.program.access(temporary, element->operands);
}

Expr ExpressionLowering::reduction(const ast::Expr& expr) {
  IndexSet reduced;
  for (const ast::Expr& bound : expr[0].operands)
    reduced.insert(index(bound)->index());
  const Expr body = value(expr[1]);
  if (expr.text == "sum" || expr.text == "prod")
    return reduce(*reducerNames.find(expr.text), reduced, body);
  if (expr.text == "logsumexp")
    return logSumExp(reduced, body);
  if (expr.text == "subsample")
    return subsample(*reduced.begin(), body, expr[2]);
  if (expr.text != "avg")
    return reduce(*reducerNames.find(expr.text), reduced, strictly(draft, repeatable(body, expr[1].span)));

  if (body->type == Type::Condition)
    throw Error(expr.span, "the average of nothing but relations is always 1")
        .help("give the part that may fail a real tensor of its own, as in Hit[e] = R(e)");
  const Expr counted = averagedOver(repeatable(body, expr[1].span), reduced);
  Expr total = reduce(Reducer::Sum, reduced, body);
  if (counted != presenceOf(body) && isSubset(body->free, counted->free))
    total = total + exists(reduced, counted) * real(0);
  return total / reduce(Reducer::Sum, reduced, counted);
}

Expr ExpressionLowering::logSumExp(const IndexSet& reduced, const Expr& body) {
  const Expr term = body.is(Op::Access) && isSubset(reduced, body->free) ? body : stored(body, body->free | reduced);
  const Exprs kept = variablesOf(term->free - reduced);
  const TensorId peak = draft.addTemporary(target, false, kept, Reducer::Max);
  draft.add(peak, kept, term, origin);
  // Kept finite, so that terms of -inf give -inf and not NaN.
  const double largest =
      analysis.precision == 32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const Expr top = draft.program.access(peak, kept);
  const Expr shift = ir::call(Function::Min, {ir::call(Function::Max, {top, real(-largest)}), real(largest)});
  const Expr total = reduce(Reducer::Sum, reduced, presenceOf(term) * ir::call(Function::Exp, {term - shift}));
  return present(top) * (shift + ir::call(Function::Log, {total}));
}

/// Joins the body with a sparse weight on the terms that were drawn.
Expr ExpressionLowering::subsample(const Index& sampled, const Expr& body, const ast::Expr& terms) {
  const Expr draws = count(terms, 1);
  const Index turn = Index::fresh("k", Type::Integer);
  draft.declared.push_back({turn, draws, terms.span, target});
  const Expr size = draft.measure(Measure::Size, sampled);
  const Expr drawn = whole(ir::call(Function::Floor, {draft.draw(Op::Uniform, target, {variable(turn)}) * size}));
  const Expr place = ir::call(Function::Min, {drawn, size - integer(1)});
  const TensorId weight = draft.addTemporary(target, false, {place});
  draft.add(weight, {place}, size / draws, origin);
  return reduce(Reducer::Sum, {sampled},
                draft.program.access(weight, {draft.measure(Measure::Ordinal, sampled)}) * body);
}

} // namespace tl::frontend
