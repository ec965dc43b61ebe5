#include "frontend/horn_calls.h"

#include "frontend/builtins.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Kind;

class CallResolver {
public:
  CallResolver(const Analysis& analysis, ast::Statement& statement, const std::function<void(Expr&)>& resolveNumber)
      : analysis(analysis), left(statement.head), call(statement.body), resolveNumber(resolveNumber) {}

  void run() {
    call.kind = Kind::Call;
    const size_t count = call.text == "soft" ? 1 : 3;
    const auto firstOption = std::ranges::find(call.operands, Kind::Option, &Expr::kind);
    if (size_t(firstOption - call.operands.begin()) != count)
      throw Error(call.span, "'{}' takes {}{}", call.text, counted(count, "tensor", "tensors"),
                  isExact() ? "" : ", and then options with their names")
          .help("write it as {}", example());
    const size_t rank = call.text == "soft" ? *relation(call[0]).rank : resolveProgram();
    std::set<std::string> given;
    for (auto option = firstOption; option != call.operands.end(); ++option) {
      if (!option->is(Kind::Option) || !isBareName((*option)[0]))
        throw Error(option->span, "expected an option with its name").help("write it as {}", example());
      if (!given.insert((*option)[0].text).second)
        throw Error((*option)[0].span, "'{}' is given twice", (*option)[0].text);
      resolveOption((*option)[0], (*option)[1]);
    }
    if (call.text == "soft" && given.size() == given.count("steps") + given.count("constants"))
      throw Error(call.span, "'soft' needs the beliefs in the facts of a relation").help("write it as {}", example());
    checkLeft(rank);
  }

private:
  bool isExact() const { return call.text == "closure" || call.text == "conflict"; }

  std::string_view example() const {
    return call.text == "closure"    ? "Holds(e, a) = closure(Body, Head, Seed)"
           : call.text == "conflict" ? "Broken(e) = conflict(Body, Head, Seed)"
           : call.text == "soft"     ? "P[x, y] = soft(Path, Edge = Belief, steps = 8)"
                                     : "S[e, a] = latent_gamma(Body, Head, State, steps = 32)";
  }

  static bool isBareName(const Expr& expr) {
    return expr.is(Kind::Name) && expr.operands.empty() && !expr.isDotted && !expr.isStarred;
  }

  const TensorInfo& tensor(Expr& name) const {
    if (!isBareName(name))
      throw Error(name.span, "'{}' takes the name of a whole tensor here, with no indices", call.text)
          .help("write it as {}", example());
    const std::optional<TensorId> found = analysis.find(name.text);
    if (!found)
      throw analysis.notDefined(name);
    name.kind = Kind::Access;
    name.tensor = *found;
    return analysis[*found];
  }

  const TensorInfo& relation(Expr& name) const {
    const TensorInfo& info = tensor(name);
    if (!info.isRelation)
      throw Error(name.span, "'{}' takes a relation here, but '{}' is a real tensor", call.text, name.text)
          .help("compare it in a rule, and pass that")
          .note(info.span, "it is defined here");
    return info;
  }

  void requireRank(const Expr& name, bool fits, std::string_view wanted) const {
    const TensorInfo& info = analysis[name.tensor];
    if (!fits)
      throw Error(name.span, "'{}' has {}, but needs {}", name.text, counted(*info.rank, "axis", "axes"), wanted)
          .note(info.span, "it is defined here");
  }

  /// Gives the rank of the result.
  size_t resolveProgram() {
    const auto rankOf = [&](Expr& name) { return *(isExact() ? relation(name) : tensor(name)).rank; };
    for (const size_t side : {0, 1})
      requireRank(call[side], rankOf(call[side]) == 2, "two: the rule and the atom");
    const size_t rank = rankOf(call[2]);
    requireRank(call[2], rank == 1 || rank == 2, "one for the atom, after at most one for the scenario");
    return call.text == "conflict" ? rank - 1 : rank;
  }

  void resolveOption(Expr& name, Expr& value) {
    std::vector<std::string> known{"steps", "constants"};
    if (call.text == "latent_gamma")
      known.insert(known.end(), {"threshold", "confidence", "bias", "sharpness"});
    const bool isKnown = std::ranges::count(known, name.text) != 0;
    if (isExact())
      throw Error(name.span, "'{}' has no options", call.text);
    if (!isKnown && call.text == "soft" && (!name.isLowerCase || analysis.find(name.text)))
      return resolveBelief(name, value);
    if (!isKnown)
      throw Error(name.span, "'{}' has no option '{}'", call.text, name.text)
          .help("it takes {}", fmt::join(known, ", "))
          .suggest(name.text, known);
    if (name.text == "steps" || name.text == "sharpness")
      return resolveNumber(value);
    if (name.text != "constants")
      return requireRank(value, tensor(value).rank == 1, name.text == "bias" ? "one: the atom" : "one: the rule");
    if (!isBareName(value) || (value.text != "paper" && value.text != "scaled"))
      throw Error(value.span, "'constants' is scaled or paper");
  }

  void resolveBelief(Expr& name, Expr& value) const {
    const size_t rank = *relation(name).rank;
    const TensorInfo& belief = tensor(value);
    requireRank(value, belief.rank == rank, fmt::format("{}, as '{}' has", rank, name.text));
  }

  void checkLeft(size_t rank) const {
    std::set<ast::VariableId> indices;
    for (const Expr& position : left.operands)
      if (position.is(Kind::Index))
        indices.insert(*position.variable);
    if (analysis[left.tensor].rank != rank || indices.size() != rank)
      throw Error(left.span, "this call gives {}, and the left side needs an index of its own for each",
                  counted(rank, "axis", "axes"))
          .help("write it as {}", rank == 0 ? fmt::format("{}{} = {}(...)", left.text, isExact() ? "()" : "", call.text)
                                            : std::string(example()));
  }

  const Analysis& analysis;
  const Expr& left;
  Expr& call;
  const std::function<void(Expr&)>& resolveNumber;
};

} // namespace

bool isHornCall(const Analysis& analysis, const Expr& expr) {
  return (expr.is(Kind::Call) || (expr.is(Kind::Apply) && expr.isRound)) && isHornOperator(expr.text) &&
         !analysis.find(expr.text) && !analysis.externs.contains(expr.text);
}

void resolveHornCall(const Analysis& analysis, ast::Statement& statement,
                     const std::function<void(Expr&)>& resolveNumber) {
  CallResolver(analysis, statement, resolveNumber).run();
}

const Expr* optionOf(const Expr& call, std::string_view name) {
  const auto found = std::ranges::find_if(
      call.operands, [&](const Expr& operand) { return operand.is(Kind::Option) && operand[0].text == name; });
  return found == call.operands.end() ? nullptr : &(*found)[1];
}

std::vector<std::vector<AxisOfArgument>> sharedAxesOf(const Analysis& analysis, const ast::Statement& statement) {
  const Expr& left = statement.head;
  const Expr& call = statement.body;
  std::vector<std::vector<AxisOfArgument>> groups;
  const auto pairUp = [&](const Expr& first, const Expr& second) {
    for (size_t axis = 0; axis < analysis[first.tensor].rank; ++axis)
      groups.push_back({{&first, axis}, {&second, axis}});
  };
  if (call.text == "soft") {
    pairUp(left, call[0]);
    for (const Expr& option : call.operands)
      if (option.is(Kind::Option) && option[0].is(Kind::Access))
        pairUp(option[0], option[1]);
    return groups;
  }
  pairUp(left, call[2]);
  std::vector<AxisOfArgument> rules{{&call[0], 0}, {&call[1], 0}};
  std::vector<AxisOfArgument> atoms{{&call[0], 1}, {&call[1], 1}, {&call[2], *analysis[call[2].tensor].rank - 1}};
  for (const std::string_view name : {"threshold", "confidence", "bias"})
    if (const Expr* value = optionOf(call, name))
      (name == "bias" ? atoms : rules).push_back({value, 0});
  groups.insert(groups.end(), {rules, atoms});
  return groups;
}

} // namespace tl::frontend
