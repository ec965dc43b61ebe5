// Cycles that have no meaning.
#include "frontend/lower/draft.h"
#include "ir/equations/strata.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace tl::frontend {
namespace {

using namespace ir;

class CycleChecker {
public:
  explicit CycleChecker(Draft& draft)
      : draft(draft), program(draft.program), definitions(program), dependencies(dependenciesOf(program)) {}

  void check(const Stratum& stratum) {
    if (stratum.kind == Stratum::Kind::Single)
      return;
    for (const TensorId tensor : stratum.tensors)
      if (program[tensor].interval() != nullptr)
        return refuseRange(stratum, tensor);
    for (const TensorId tensor : stratum.tensors) {
      if (program[tensor].isLearned)
        return draft.analysis.report(Error(draft.ownerOf(tensor).span, "the start of '{}' depends on itself: {}",
                                           program[tensor].name, wayRound(stratum, tensor, tensor)));
      for (const size_t position : definitions[tensor])
        if (stratum.kind != Stratum::Kind::Recurrence && refuseNonMonotone(stratum, program.equations[position]))
          return;
    }
  }

private:
  void refuseRange(const Stratum& stratum, TensorId interval) {
    const TensorId user = stratum.tensors.front();
    draft.analysis.report(Error(draft.ownerOf(user).span, "the size of a range depends on a tensor that needs it: {}",
                                wayRound(stratum, interval, interval)));
  }

  std::optional<TensorId> memberUnder(const Stratum& stratum, const Expr& body,
                                      const std::function<bool(const Expr&)>& isBarrier) const {
    std::optional<TensorId> found;
    visit(body, [&](const Expr& part) {
      if (!found && isBarrier(part))
        visit(part, [&](const Expr& inner) {
          if (inner.is(Op::Access) && stratum.contains(inner->tensor))
            found = inner->tensor;
        });
    });
    return found;
  }

  bool refuseNonMonotone(const Stratum& stratum, const Equation& equation) {
    const auto negated = memberUnder(stratum, equation.body, [](const Expr& part) { return part.is(Op::Not); });
    const auto counted = memberUnder(stratum, equation.body, [&](const Expr& part) {
      return stratum.kind == Stratum::Kind::Logical && (part.is(Op::Whole) || isComparison(part));
    });
    if (!negated && !counted)
      return false;
    const TensorId read = negated ? *negated : *counted;
    const std::string& name = draft.ownerOf(equation.target).name;
    Error error(draft.analysis.spanAt(equation.location), "'{}' depends on itself through {} of '{}': {}", name,
                negated ? "the negation" : "a comparison", draft.ownerOf(read).name,
                wayRound(stratum, equation.target, read, negated ? "!" : ""));
    draft.analysis.report(negated ? std::move(error).help("a relation must be complete before it is negated")
                                  : std::move(error).help("give the number that is compared a real tensor of its own"));
    return true;
  }

  /// "A -> !B -> C -> A": from `user` to `read`, and on by the shortest way back.
  std::string wayRound(const Stratum& stratum, TensorId user, TensorId read, std::string_view mark = "") const {
    std::map<TensorId, TensorId> previous;
    std::deque<TensorId> queue{read};
    for (; !queue.empty() && !previous.contains(user); queue.pop_front())
      for (const TensorId next : dependencies[static_cast<size_t>(queue.front())])
        if (stratum.contains(next) && previous.emplace(next, queue.front()).second)
          queue.push_back(next);
    std::vector<TensorId> way{user};
    while ((way.back() != read || (way.size() == 1 && mark.empty())) && previous.contains(way.back()))
      way.push_back(previous[way.back()]);
    std::vector<std::string> names;
    for (auto step = way.rbegin(); step != way.rend(); ++step) {
      const std::string name = program[*step].interval() != nullptr ? "the range" : draft.ownerOf(*step).name;
      if (names.empty() || name != names.back() || way.size() == 2)
        names.push_back(name);
    }
    if (user == read && mark.empty())
      return fmt::format("{}", fmt::join(names, " -> "));
    return fmt::format("{} -> {}{}", draft.ownerOf(user).name, mark, fmt::join(names, " -> "));
  }

  Draft& draft;
  const Program& program;
  const Definitions definitions;
  const std::vector<std::set<TensorId>> dependencies;
};

} // namespace

void checkCycles(Draft& draft) {
  CycleChecker checker(draft);
  for (const Stratum& stratum : stratify(draft.program))
    checker.check(stratum);
}

} // namespace tl::frontend
