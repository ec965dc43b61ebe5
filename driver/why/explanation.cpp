#include "driver/why/explanation.h"

#include "driver/why/row_lines.h"
#include "driver/why/speller.h"
#include "frontend/analysis.h"
#include "ir/equations/spelling.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace tl::driver {
namespace {

using namespace ir;

std::string lineOf(const Location& location) {
  return fmt::format("{}:{}", location.file, location.line);
}

class ProofWriter {
public:
  ProofWriter(const Findings& findings, const runtime::InputOptions& inputs)
      : findings(findings), inputs(inputs), spell(findings) {
    for (const bool areData : {true, false})
      for (const ProofSteps& steps : findings.inquiry.steps)
        if (steps.data.has_value() == areData)
          for (const Exprs& row : findings.answers[steps.instances.query])
            instances.try_emplace(substitute(steps.rule.head, valuesIn(steps.instances, row)), &steps, &row);
    for (const frontend::ast::Statement& statement : findings.analysis.statements)
      if (statement.kind == frontend::ast::Statement::Kind::Fact && statement.head.is(frontend::ast::Kind::Access))
        stated.try_emplace(factIn(statement.head), findings.analysis.locate(statement.span));
  }

  std::string run(const Expr& fact) {
    for (roots = {fact}; !roots.empty(); roots.pop_front()) {
      if (!lines.empty())
        lines.emplace_back();
      write(roots.front(), "", "", 0);
    }
    for (const auto& [input, uses] : loaded)
      addPlaces(findings.program[input], uses);
    return fmt::format("{}\n", fmt::join(lines, "\n"));
  }

private:
  /// A deeper part gets a tree of its own, or the text would grow with the square of the proof.
  static constexpr size_t deepest = 30;

  /// Facts from one file, each with the line of the proof that waits for its place.
  struct Uses {
    Exprs facts;
    std::vector<size_t> lines;
  };

  Expr factIn(const frontend::ast::Expr& head) const {
    Exprs positions;
    for (const frontend::ast::Expr& position : head.operands)
      positions.push_back(position.is(frontend::ast::Kind::Symbol)
                              ? symbol(position.text)
                              : integer(*frontend::constantIn(findings.analysis, position, true)->integer));
    return findings.program.access(head.tensor, positions);
  }

  void addPlaces(const Tensor& input, const Uses& uses) {
    const std::string path = inputs.pathOf(std::get<Input>(input.source).file).string();
    const std::vector<size_t> rows = linesOfRows(path, input, uses.facts);
    for (size_t use = 0; use < rows.size(); ++use)
      lines[uses.lines[use]] += rows[use] == 0 ? " in " + path : fmt::format(" at {}:{}", path, rows[use]);
  }

  /// For the next line.
  std::string sourceOf(const Expr& fact, TensorId holder) {
    const Tensor& tensor = findings.program[holder];
    if (std::holds_alternative<Input>(tensor.source)) {
      loaded[holder].facts.push_back(fact);
      loaded[holder].lines.push_back(lines.size());
      return "fact";
    }
    if (const Primitive* primitive = tensor.primitive())
      return fmt::format("{} at {}", operatorNames[primitive->kind], lineOf(tensor.location));
    const auto place = stated.find(fact);
    return "fact at " + lineOf(place != stated.end() ? place->second : tensor.location);
  }

  void write(const Expr& fact, const std::string& branch, const std::string& margin, size_t depth) {
    const auto addLine = [&](const std::string& reason) {
      lines.push_back(fmt::format("{}{}  // {}", branch, spell(fact), reason));
    };
    const auto instance = instances.find(fact);
    if (instance == instances.end())
      return addLine(sourceOf(fact, fact->tensor));
    const auto [steps, row] = instance->second;
    if (steps->data)
      return addLine(sourceOf(fact, *steps->data));
    if (depth > 0 && !reached.insert(fact).second)
      return addLine(std::ranges::find(roots, fact) == roots.end() ? "proved above" : "proved below");
    if (depth == deepest) {
      roots.push_back(fact);
      return addLine("proved below");
    }
    addLine("rule at " + lineOf(steps->rule.location));
    std::vector<const Expr*> shown;
    for (const Expr& condition : steps->rule.conditions)
      if (!spell.isImplicit(condition, steps->rule.conditions))
        shown.push_back(&condition);
    const Substitution values = valuesIn(steps->instances, *row);
    for (const Expr* condition : shown) {
      const bool isLast = condition == shown.back();
      const std::string twig = margin + (isLast ? "└─ " : "├─ ");
      if (spell.isNamedAtom(*condition))
        write(substitute(*condition, values), twig, margin + (isLast ? "   " : "│  "), depth + 1);
      else
        lines.push_back(twig + spell(*condition, values) + spell.comment(*condition, values));
    }
  }

  const Findings& findings;
  const runtime::InputOptions& inputs;
  const Speller spell;
  std::map<Expr, std::pair<const ProofSteps*, const Exprs*>> instances;
  std::map<Expr, Location> stated;
  std::set<Expr> reached;
  /// Of the tree at hand, and of those to come.
  std::deque<Expr> roots;
  std::vector<std::string> lines;
  std::map<TensorId, Uses> loaded;
};

/// A line for each of the first few ways in which the conditions before the one that fails hold.
std::vector<std::string> linesOf(const Attempt& attempt, const Findings& findings, const Speller& spell) {
  constexpr size_t mostShown = 3;
  size_t failed = 0;
  while (failed < attempt.passed.size() && !findings.answers[attempt.passed[failed].query].empty())
    ++failed;
  const Expr& obstacle = attempt.conditions[failed];
  if (attempt.headConditions.contains(obstacle))
    return {"its head does not match"};
  Exprs shown;
  for (const Expr& condition : attempt.conditions | std::views::take(failed)) {
    // Until an absent element is found out, it is compared as 0.
    const bool onlySeemsToHold = obstacle.is(Op::Present) && mentions(condition, obstacle[0]);
    if (!attempt.headConditions.contains(condition) && !spell.isImplicit(condition, attempt.conditions) &&
        !onlySeemsToHold)
      shown.push_back(condition);
  }
  const std::vector<Exprs> nothingYet(1);
  const std::vector<Exprs>& rows = failed == 0 ? nothingYet : findings.answers[attempt.passed[failed - 1].query];
  std::vector<std::string> lines;
  for (const Exprs& row : rows | std::views::take(mostShown)) {
    Substitution values = failed == 0 ? Substitution() : valuesIn(attempt.passed[failed - 1], row);
    values.insert(attempt.given.begin(), attempt.given.end());
    std::vector<std::string> held;
    for (const Expr& condition : shown)
      held.push_back(spell(condition, values));
    const std::string failure = spell.failure(obstacle, values) + spell.comment(obstacle, values);
    lines.push_back(held.empty() ? failure
                                 : fmt::format("{} {}, but {}", fmt::join(held, ", "),
                                               held.size() == 1 ? "holds" : "hold", failure));
  }
  if (rows.size() > mostShown)
    lines.push_back(fmt::format("and {} more like these", rows.size() - mostShown));
  return lines;
}

} // namespace

std::string proofOf(const Expr& fact, const Findings& findings, const runtime::InputOptions& inputs) {
  return ProofWriter(findings, inputs).run(fact);
}

std::string failuresOf(const Expr& fact, const Findings& findings) {
  const std::vector<Attempt>& attempts = findings.inquiry.attempts;
  const Speller spell(findings);
  std::string text = fmt::format("{} does not hold{}\n", spell(fact),
                                 attempts.empty() ? ": it is not given, and the relation has no rules" : "");
  for (const Attempt& attempt : attempts) {
    const bool isLast = &attempt == &attempts.back();
    text += fmt::format("{} rule at {}\n", isLast ? "└─" : "├─", lineOf(attempt.location));
    const std::vector<std::string> lines = linesOf(attempt, findings, spell);
    for (const std::string& line : lines)
      text += fmt::format("{}{} {}\n", isLast ? "   " : "│  ", &line == &lines.back() ? "└─" : "├─", line);
  }
  return text;
}

} // namespace tl::driver
