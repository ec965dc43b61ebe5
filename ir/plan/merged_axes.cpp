#include "ir/plan/merged_axes.h"

#include "ir/layout/conditions.h"

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

/// A longer axis fills a tile by itself.
constexpr double longAxis = 100;

/// Puts one index in the place of those that an access has in a mode and the next.
class Merger {
public:
  Merger(Context& context, Views& views, const Expr& access, size_t mode)
      : context(context), program(context.program), catalogue(context.catalogue), views(views) {
    for (const size_t side : {0, 1}) {
      const Mode& each = catalogue.layouts.at(access->tensor).modes[mode + side];
      ranges[side] = each.relation;
      indices[side] = access[each.axes.front()];
    }
  }

  std::optional<Job> run(const Job& job, std::set<IndexSet>& tried) {
    for (const size_t side : {0, 1}) {
      const Interval* own = program[ranges[side]].interval();
      if (own == nullptr || own->begin != integer(0) || !isLength(own->end) || !indices[side].is(Op::Index))
        return std::nullopt;
      pair.insert(indices[side]->index());
      std::ranges::copy(factorsOf(inInterval(indices[side], *own)), std::back_inserter(bounds));
    }
    const auto isCut = [this](const auto& block) { return overlaps(freeIndices(block.second), pair); };
    const Expr target = program.access(job.target, job.indices);
    if (pair.size() != 2 || !tried.insert(pair).second || overlaps(pair, context.clocks) ||
        std::ranges::any_of(context.blocks, isCut) || !isWorthIt() || !isMergeable(target) || !isMergeable(job.value))
      return std::nullopt;
    const Expr guard = simplified(job.guard, Facts(catalogue));
    const bool isFree = overlaps(pair, target->free | guard->free | job.value->free);
    if (!isMergeable(guard) || (isFree && !staysInRanges(guard)))
      return std::nullopt;
    range = program.interval(integer(0), program[ranges[0]].interval()->end * program[ranges[1]].interval()->end);
    index = variable(Index::fresh(indices[0]->index().name + "_" + indices[1]->index().name, Type::Integer));
    const Expr written = merged(target);
    return Job{written->tensor, written->operands,
               merged(guard) * (isFree ? catalogue.presenceAt(range, {index}) : always()), merged(job.value),
               job.location};
  }

private:
  /// Whether it is sure to be above 0.
  static bool isLength(const Expr& end) {
    return end.is(Op::Size) || (integerIn(end) > 0 && integerIn(end) < INT32_MAX) ||
           (end.is(Op::Multiply) && std::ranges::all_of(end->operands, isLength));
  }

  /// A long outer axis is left for blocks to be cut from, unless the whole is small.
  bool isWorthIt() const {
    constexpr double small = 4096;
    const double outer = catalogue.elements(ranges[0]);
    const double inner = catalogue.elements(ranges[1]);
    return inner < longAxis && std::fmod(inner, 64) != 0 && (outer < 32 || outer * inner <= small);
  }

  bool staysInRanges(const Expr& guard) const {
    const Exprs factors = factorsOf(guard);
    return std::ranges::all_of(bounds, [&](const Expr& bound) { return std::ranges::count(factors, bound) != 0; });
  }

  bool isRange(const Expr& condition) const {
    if (!isAtom(condition) || program[condition->tensor].interval() == nullptr)
      return std::ranges::count(bounds, condition) != 0;
    return std::ranges::all_of(factorsOf(catalogue.presenceAt(condition->tensor, condition->operands)),
                               [this](const Expr& factor) { return isRange(factor); });
  }

  /// The first of the two modes, if the access has the pair there and nowhere else.
  std::optional<size_t> modeIn(const Expr& access) const {
    const Layout& layout = catalogue.layouts.at(access->tensor);
    const auto usesPair = [this](const Expr& operand) { return overlaps(operand->free, pair); };
    const auto holds = [&](size_t mode, size_t side) {
      const Mode& each = layout.modes[mode + side];
      const Interval* own = program[each.relation].interval();
      return own != nullptr && own->begin == integer(0) && own->end == program[ranges[side]].interval()->end &&
             access[each.axes.front()] == indices[side] && !layout.filter.uses(layout.axes[each.axes.front()]);
    };
    // A recurrence may keep only some of its steps.
    TensorId stored = access->tensor;
    while (views.contains(stored))
      stored = views.at(stored).first;
    const size_t first = catalogue.cycles.contains(stored) ? 1 : 0;
    for (size_t mode = first; mode + 1 < layout.modes.size(); ++mode)
      if (holds(mode, 0) && holds(mode, 1) && std::ranges::count_if(access->operands, usesPair) == 2)
        return mode;
    return std::nullopt;
  }

  bool isMergeable(const Expr& expr) const {
    if (isRealAccess(expr) && overlaps(expr->free, pair))
      return modeIn(expr).has_value();
    if (expr.is(Op::Index))
      return !pair.contains(expr->index());
    if (const IndexSet bound = IndexSet(expr->indices.begin(), expr->indices.end()) & pair; !bound.empty())
      if (bound != pair || !expr.is(Op::Reduce) || !staysInRanges(catalogue.presence(expr[0])))
        return false;
    return isRange(expr) || std::ranges::all_of(expr->operands, [this](const Expr& part) { return isMergeable(part); });
  }

  TensorId viewOf(TensorId tensor, size_t mode) {
    Layout layout = catalogue.layouts.at(tensor);
    const size_t dropped = layout.modes[mode].axes.front();
    layout.axes.erase(layout.axes.begin() + std::ptrdiff_t(dropped));
    layout.modes.erase(layout.modes.begin() + std::ptrdiff_t(mode));
    layout.modes[mode].relation = range;
    for (Mode& each : layout.modes)
      for (size_t& axis : each.axes)
        axis -= axis > dropped ? 1 : 0;
    const auto [view, isNew] = made.try_emplace({tensor, mode});
    if (isNew) {
      view->second = catalogue.addValues(tensor, "Merged", std::move(layout), program[tensor].combine);
      views[view->second] = {tensor, mode};
    }
    return view->second;
  }

  Expr merged(const Expr& expr) {
    if (isRange(expr))
      return always();
    if (isRealAccess(expr) && overlaps(expr->free, pair)) {
      Exprs operands = expr->operands;
      std::erase(operands, indices[0]);
      std::ranges::replace(operands, indices[1], index);
      return program.access(viewOf(expr->tensor, *modeIn(expr)), operands);
    }
    if (const IndexSet bound(expr->indices.begin(), expr->indices.end()); expr.is(Op::Reduce) && overlaps(bound, pair))
      return reduce(expr->reducer, (bound - pair) | index->free, program.access(range, {index}) * merged(expr[0]));
    return mapOperands(expr, [this](const Expr& part) { return merged(part); });
  }

  Context& context;
  Program& program;
  Catalogue& catalogue;
  Views& views;
  std::array<TensorId, 2> ranges{};
  std::array<Expr, 2> indices;
  IndexSet pair;
  Exprs bounds;
  TensorId range{};
  Expr index;
  std::map<std::pair<TensorId, size_t>, TensorId> made;
};

std::optional<Job> mergeOnce(Context& context, const Job& job, Views& views) {
  Exprs accesses{context.program.access(job.target, job.indices)};
  visit(job.value, [&](const Expr& part) {
    if (isRealAccess(part))
      accesses.push_back(part);
  });
  std::set<IndexSet> tried;
  for (const Expr& access : accesses)
    for (size_t end = context.catalogue.layouts.at(access->tensor).modes.size(); end > 1; --end)
      if (auto merged = Merger(context, views, access, end - 2).run(job, tried))
        return merged;
  return std::nullopt;
}

Expr withoutViews(const Catalogue& catalogue, const Expr& expr, const Views& views) {
  Node node = *mapParts(expr, [&](const Expr& part) { return withoutViews(catalogue, part, views); });
  while (isRealAccess(expr) && views.contains(node.tensor)) {
    const auto [tensor, mode] = views.at(node.tensor);
    node.tensor = tensor;
    const size_t axis = catalogue.layouts.at(tensor).modes[mode].axes.front();
    node.operands.insert(node.operands.begin() + std::ptrdiff_t(axis), integer(0));
    // The loop over the run keeps within it, so only the other modes have a bit.
    const auto bits = uint64_t(node.integer);
    node.integer = int64_t((bits & ((uint64_t{1} << mode) - 1)) | (bits >> mode >> 1 << mode << 2));
  }
  return Expr(std::move(node));
}

} // namespace

Job withMergedAxes(Context& context, Job job, Views& views) {
  while (auto merged = mergeOnce(context, job, views))
    job = std::move(*merged);
  return job;
}

void removeViews(const Catalogue& catalogue, Kernel& kernel, const Views& views) {
  if (views.empty())
    return;
  changeExprs(kernel, [&](const Expr& expr) { return withoutViews(catalogue, expr, views); });
  while (views.contains(kernel.tensor))
    kernel.tensor = views.at(kernel.tensor).first;
}

} // namespace tl::plan
