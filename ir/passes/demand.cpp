#include "ir/passes/demand.h"

#include "ir/equations/steps.h"
#include "ir/passes/canonical.h"
#include "ir/passes/restriction.h"
#include "ir/passes/unfold.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace tl::ir {
namespace {

/// The largest share of a tensor that is worth a copy, and of a cycle in which what is asked for spreads.
constexpr double largestShare = 0.6;
constexpr double largestSpreadingShare = 0.02;
/// Below this many elements, in a tensor or in any that it reads, there is nothing to save.
constexpr double leastElements = 2000;
/// A larger tensor is computed anew for each batch, even though it could be computed once.
constexpr double mostElementsKept = 1 << 28;

/// An access to the stratum from outside it, in an equation or a query.
struct Site {
  Expr access;
  Exprs conditions;
  Location location;
  std::optional<Restricted> answer;
};

std::vector<size_t> numbersBelow(size_t count) {
  std::vector<size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class Demander {
public:
  Demander(Overview& overview, bool isForced)
      : overview(overview), program(overview.program), isForced(isForced), definitions(program),
        whole(pinnedTensors(program)), live(rootsOf(program)) {
    live.insert(whole.begin(), whole.end());
    noteEquationsFrom(0);
    const std::vector<std::set<TensorId>> dependencies = dependenciesOf(program);
    for (const TensorId tensor : program.ids())
      for (const TensorId needed : dependencies[static_cast<size_t>(tensor)])
        firstDependents[needed].push_back(tensor);
    for (const Stratum& stratum : overview.strata) {
      double most = 0;
      for (const TensorId tensor : stratum.tensors)
        for (const size_t position : definitions[tensor]) {
          most = std::max(most, overview.estimates.elements(tensor));
          for (const Expr& read : accessesIn(program.equations[position]))
            most = std::max({most, heaviest[read->tensor], overview.estimates.elements(read->tensor)});
        }
      for (const TensorId tensor : stratum.tensors)
        heaviest[tensor] = most;
    }
  }

  void run() {
    for (const Stratum& stratum : overview.strata | std::views::reverse) {
      const std::set<size_t> outside = liveReadersOf(stratum);
      if (hasOwnScenarios(stratum.tensors.front()))
        restrictScenarios(stratum, outside);
      if (canRestrict(stratum, outside) && replaceByCopies(stratum, outside))
        continue;
      if (!outside.empty() ||
          std::ranges::any_of(stratum.tensors, [&](TensorId tensor) { return live.contains(tensor); }))
        live.insert(stratum.tensors.begin(), stratum.tensors.end());
    }
  }

private:
  void noteEquationsFrom(size_t first) {
    for (size_t position = first; position < program.equations.size(); ++position)
      noteReads(position);
  }

  void noteReads(size_t position) {
    const Equation& equation = program.equations[position];
    std::set<TensorId> named;
    collectTensors(equation.body, named);
    for (const Expr& index : equation.indices)
      collectTensors(index, named);
    for (const TensorId tensor : named)
      readers[tensor].insert(position);
  }

  std::set<size_t> liveReadersOf(const Stratum& stratum) {
    std::set<size_t> positions;
    for (const TensorId tensor : stratum.tensors)
      for (const size_t position : readers[tensor])
        if (const TensorId reader = program.equations[position].target;
            live.contains(reader) && !stratum.contains(reader))
          positions.insert(position);
    return positions;
  }

  bool asksLastStep(const Stratum& stratum, const Equation& equation) const {
    const auto asks = [&](const Expr& expr) {
      return containsIf(expr,
                        [&](const Expr& part) { return part.is(Op::LastStep) && stratum.contains(part->tensor); });
    };
    return asks(equation.body) || std::ranges::any_of(equation.indices, asks);
  }

  bool canRestrict(const Stratum& stratum, const std::set<size_t>& outside) {
    const TensorId first = stratum.tensors.front();
    if (definitions[first].empty() || program[first].rank() == 0 ||
        (!isForced && !overview.isInStep(first) && heaviest[first] < leastElements))
      return false;
    const bool mustKeepLastStep = std::ranges::any_of(
        outside, [&](size_t position) { return asksLastStep(stratum, program.equations[position]); });
    return std::ranges::none_of(stratum.tensors, [&](TensorId tensor) {
      return whole.contains(tensor) || std::ranges::any_of(definitions[tensor], [&](size_t position) {
               const Equation& equation = program.equations[position];
               return equation.body.is(Op::Gradient) || (mustKeepLastStep && !hasFixedSteps(stratum, equation));
             });
    });
  }

  /// The stratum and all that reads it, none of which may say what is wanted of it.
  std::set<TensorId> dependentsOf(const Stratum& stratum) {
    std::set<TensorId> dependents(stratum.tensors.begin(), stratum.tensors.end());
    for (std::vector<TensorId> pending = stratum.tensors; !pending.empty();) {
      const TensorId tensor = pending.back();
      pending.pop_back();
      std::vector<TensorId> next = firstDependents[tensor];
      for (const size_t position : readers[tensor])
        next.push_back(program.equations[position].target);
      // A stop is read by no equation, but its recurrence waits for it.
      if (const Stratum* cycle = overview.cycleOf(tensor); cycle && cycle->stop == tensor)
        next.insert(next.end(), cycle->tensors.begin(), cycle->tensors.end());
      std::ranges::copy_if(next, std::back_inserter(pending),
                           [&](TensorId reader) { return dependents.insert(reader).second; });
    }
    return dependents;
  }

  /// Reads through a `wanted` that only hands on another relation, so that equal sets are seen to be equal.
  Expr originOf(const Expr& condition) const {
    const auto rules = condition.is(Op::Access) ? asked.find(condition->tensor) : asked.end();
    if (rules == asked.end())
      return condition;
    const Equation& rule = rules->second.front();
    if (!rule.body.is(Op::Access) || !arePlainIndices(rule.indices) ||
        std::ranges::any_of(rules->second, [&](const Equation& other) {
          return fingerprintOf(program, other) != fingerprintOf(program, rule);
        }))
      return condition;
    const Expr origin = unfold(program, rule, condition->operands);
    return origin.is(Op::Exists) ? origin[0] : origin;
  }

  /// Nothing if one of them needs most of its tensor.
  std::optional<std::vector<Site>> sitesOf(const Stratum& stratum, const std::set<size_t>& outside) {
    std::vector<Site> sites;
    for (const Query& query : program.queries)
      if (stratum.contains(query.tensor))
        sites.push_back({program.access(query.tensor, query.indices), {}, query.location});
    for (const size_t position : outside)
      mapAccesses(program.equations[position], [&](const Expr& access, const Scope& scope) {
        if (stratum.contains(access->tensor))
          sites.push_back({access, scope.conditions(), scope.equation.location});
        return access;
      });

    const TensorId first = stratum.tensors.front();
    const bool mayVary = overview.varies(first) || heaviest[first] > mostElementsKept;
    for (Site& site : sites) {
      std::ranges::transform(site.conditions, site.conditions.begin(),
                             [&](const Expr& condition) { return originOf(condition); });
      std::erase_if(site.conditions, [&](const Expr& condition) {
        return !isSource(overview, condition) || (!mayVary && overview.varies(condition));
      });
      if (!pays({narrowestCall(overview, site.access, site.conditions, numbersBelow(site.access->operands.size()),
                               false)},
                largestShare))
        return std::nullopt;
    }
    const std::set<TensorId> excluded = dependentsOf(stratum);
    for (Site& site : sites)
      std::erase_if(site.conditions, [&](const Expr& condition) {
        return containsIf(condition,
                          [&](const Expr& part) { return part->namesTensor() && excluded.contains(part->tensor); });
      });
    return sites;
  }

  bool pays(const std::vector<Call>& calls, double limit) const {
    std::set<std::pair<Exprs, Exprs>> counted;
    double share = 0;
    bool isBatched = true;
    for (const Call& call : calls) {
      if (call.axes.empty())
        return false;
      // Sites that have the same sources as a rule ask for the same elements.
      Exprs key;
      for (const Expr& source : call.sources)
        key.push_back(integer(static_cast<int64_t>(source->hash)));
      if (counted.emplace(key, call.sources.empty() ? call.positions : Exprs{}).second)
        share += call.share;
      isBatched = isBatched && overview.varies(multiply(call.sources));
    }
    return isForced || isBatched || share <= limit;
  }

  /// The calls on the passages that all sites can bind, with their positions in the passages' order.
  std::vector<Call> callsAlong(const std::vector<Passage>& passages, const std::vector<Site>& sites,
                               std::vector<size_t>& numbers) {
    const auto axesOf = [&](const Site& site) {
      Axes axes;
      for (const size_t number : numbers)
        axes.push_back(passages[number].at(site.access->tensor));
      return axes;
    };
    std::vector<Call> calls;
    for (const bool needsAll : {false, true}) {
      calls.clear();
      for (const Site& site : sites) {
        Axes allowed = axesOf(site);
        std::ranges::sort(allowed);
        Call& call = calls.emplace_back(narrowestCall(overview, site.access, site.conditions, allowed, needsAll));
        std::erase_if(numbers, [&](size_t number) {
          return !std::ranges::binary_search(call.axes, passages[number].at(site.access->tensor));
        });
        if (numbers.empty() || !pays({call}, largestShare))
          return {Call{}};
        call.positions = positionsOn(site.access->operands, axesOf(site));
      }
      if (std::ranges::all_of(calls, [&](const Call& call) { return call.axes.size() == numbers.size(); }))
        break;
    }
    return calls;
  }

  void ask(Restrictor& restrictor, Site& site, const Call& call, const Restricted& restricted, bool hasNoOtherRules) {
    const Equation rule{restricted.wanted, call.positions, multiply(call.sources), site.location};
    restrictor.addEquation(rule);
    if (hasNoOtherRules)
      asked[restricted.wanted].push_back(rule);
    site.answer = restricted;
  }

  /// One copy for all sites.
  bool restrictTogether(Restrictor& restrictor, std::vector<Site>& sites) {
    std::vector<size_t> numbers = numbersBelow(restrictor.passages().size());
    const std::vector<Call> calls = callsAlong(restrictor.passages(), sites, numbers);
    if (!pays(calls, largestShare))
      return false;
    const std::map<TensorId, Restricted> copies = restrictor.along(numbers);
    for (size_t number = 0; number < sites.size(); ++number)
      ask(restrictor, sites[number], calls[number], copies.at(sites[number].access->tensor), true);
    for (const auto& [tensor, restricted] : copies)
      assumeRestricted(tensor, restricted, restrictor.passages(), numbers);
    return true;
  }

  void assumeRestricted(TensorId tensor, const Restricted& restricted, const std::vector<Passage>& passages,
                        const std::vector<size_t>& numbers) {
    const Exprs indices = program.freshIndices(tensor);
    Exprs positions;
    for (const size_t number : numbers)
      positions.push_back(indices[passages[number].at(tensor)]);
    overview.estimates.assume(
        restricted.copy,
        overview.estimates.footprintOf(
            Equation{tensor, indices, program.access(restricted.wanted, positions) * program.access(tensor, indices)}));
  }

  /// A copy for each way in which the sites ask.
  bool restrictApart(Restrictor& restrictor, std::vector<Site>& sites) {
    enum class Way : uint8_t { Along, Walking, Following };
    std::vector<Call> calls;
    std::vector<std::pair<Way, std::vector<size_t>>> ways;
    for (const Site& site : sites) {
      std::vector<size_t> numbers = numbersBelow(restrictor.passages().size());
      Call call = callsAlong(restrictor.passages(), {site}, numbers).front();
      Way way = Way::Along;
      if (call.axes.empty()) {
        call = narrowestCall(overview, site.access, site.conditions, numbersBelow(site.access->operands.size()), false);
        const Adornment adornment{site.access->tensor, call.axes};
        if (!pays({call}, largestSpreadingShare))
          return false;
        way = restrictor.isTailRecursive(adornment) ? Way::Walking : Way::Following;
        if (way == Way::Following && !restrictor.canFollow(adornment))
          return false;
        numbers = call.axes;
      }
      calls.push_back(call);
      ways.emplace_back(way, numbers);
    }
    if (!pays(calls, largestShare))
      return false;

    std::map<std::pair<Way, std::vector<size_t>>, std::map<TensorId, Restricted>> made;
    for (size_t number = 0; number < sites.size(); ++number) {
      const TensorId tensor = sites[number].access->tensor;
      const auto& [way, axes] = ways[number];
      std::map<TensorId, Restricted>& copies = made[ways[number]];
      if (!copies.contains(tensor) && way == Way::Along)
        copies = restrictor.along(axes);
      else if (!copies.contains(tensor))
        copies[tensor] =
            way == Way::Walking ? restrictor.byWalking({tensor, axes}) : restrictor.following({tensor, axes});
      ask(restrictor, sites[number], calls[number], copies.at(tensor), way != Way::Following);
    }
    for (const auto& [way, copies] : made)
      for (const auto& [tensor, restricted] : copies)
        if (way.first == Way::Along)
          assumeRestricted(tensor, restricted, restrictor.passages(), way.second);
    return true;
  }

  bool replaceByCopies(const Stratum& stratum, const std::set<size_t>& outside) {
    std::optional<std::vector<Site>> sites = sitesOf(stratum, outside);
    if (!sites || sites->empty())
      return false;
    const size_t firstNew = program.equations.size();
    Restrictor restrictor(overview, definitions, stratum);
    const bool needsOneCopy = std::ranges::any_of(
        outside, [&](size_t position) { return asksLastStep(stratum, program.equations[position]); });
    if (!restrictTogether(restrictor, *sites) && (needsOneCopy || !restrictApart(restrictor, *sites)))
      return false;

    for (const TensorId tensor : stratum.tensors)
      live.erase(tensor);
    redirect(stratum, outside, *sites);
    adoptEquationsFrom(firstNew);
    return true;
  }

  /// Whether it is the oracle on scenarios that do not affect one another, and on a state that nothing else reads.
  bool hasOwnScenarios(TensorId tensor) const {
    const Primitive* oracle = program[tensor].primitive();
    if (oracle == nullptr || oracle->kind != runtime::Operator::Gamma || !oracle->steps || program[tensor].rank() != 2)
      return false;
    const TensorId state = oracle->operands.back();
    return !whole.contains(tensor) && program[state].isTemporary && !rootsOf(program).contains(state) &&
           overview.cycleOf(state) == nullptr && firstDependents.at(state) == std::vector{tensor};
  }

  /// In place: the oracle's range of scenarios becomes those that are asked for.
  void restrictScenarios(const Stratum& stratum, const std::set<size_t>& outside) {
    const TensorId oracle = stratum.tensors.front();
    const std::optional<std::vector<Site>> sites = sitesOf(stratum, outside);
    if (!sites || sites->empty())
      return;
    std::vector<size_t> numbers{0};
    const std::vector<Call> calls = callsAlong({Passage{{oracle, 0}}}, *sites, numbers);
    if (!pays(calls, largestShare))
      return;
    const size_t firstNew = program.equations.size();
    const TensorId wanted = Restrictor(overview, definitions, stratum).addWanted(oracle, {0});
    const TensorId all = *std::exchange(program[oracle].axes.front().within, wanted);
    for (const Call& call : calls)
      program.equations.push_back({wanted, call.positions, multiply(call.sources) * program.access(all, call.positions),
                                   program[oracle].location});
    for (const size_t position : definitions[program[oracle].primitive()->operands.back()]) {
      Equation& equation = program.equations[position];
      equation.body = program.access(wanted, {equation.indices.front()}) * equation.body;
      noteReads(position);
    }
    adoptEquationsFrom(firstNew);
  }

  void adoptEquationsFrom(size_t firstNew) {
    noteEquationsFrom(firstNew);
    for (bool spreads = true; spreads;) {
      spreads = false;
      for (size_t position = firstNew; position < program.equations.size(); ++position) {
        const Equation& equation = program.equations[position];
        live.insert(equation.target);
        if (!overview.varies(equation.target) && overview.varies(equation.body)) {
          overview.noteVarying(equation.target);
          spreads = true;
        }
      }
    }
  }

  /// Goes through the sites in the order in which `sitesOf` found them.
  void redirect(const Stratum& stratum, const std::set<size_t>& outside, const std::vector<Site>& sites) {
    auto site = sites.begin();
    for (Query& query : program.queries)
      if (stratum.contains(query.tensor))
        query.tensor = (site++)->answer->copy;
    std::map<TensorId, TensorId> copies;
    for (const Site& each : sites)
      copies[each.access->tensor] = each.answer->copy;
    for (const size_t position : outside) {
      Equation equation = mapAccesses(program.equations[position], [&](const Expr& access, const Scope&) {
        return stratum.contains(access->tensor) ? program.access((site++)->answer->copy, access->operands) : access;
      });
      equation.body = rewrite(equation.body, [&](const Expr& part) {
        if (!part.is(Op::LastStep) || !copies.contains(part->tensor))
          return part;
        Node lastStep = *part;
        lastStep.tensor = copies.at(part->tensor);
        return Expr(std::move(lastStep));
      });
      if (asksLastStep(stratum, equation))
        live.insert(stratum.tensors.begin(), stratum.tensors.end());
      program.equations[position] = std::move(equation);
      noteReads(position);
    }
  }

  Overview& overview;
  Program& program;
  const bool isForced;
  const Definitions definitions;
  const std::set<TensorId> whole;
  /// Of the strata done so far, the tensors that are still needed.
  std::set<TensorId> live;
  /// Positions of equations.
  std::map<TensorId, std::set<size_t>> readers;
  /// As they were at the start, with those through ranges.
  std::map<TensorId, std::vector<TensorId>> firstDependents;
  /// The rules of each `wanted` that only its sites define.
  std::map<TensorId, std::vector<Equation>> asked;
  /// The most elements of a computed tensor or of any that it reads, however indirectly.
  std::map<TensorId, double> heaviest;
};

} // namespace

void demand(Overview& overview, bool isForced) {
  Demander(overview, isForced).run();
}

} // namespace tl::ir
