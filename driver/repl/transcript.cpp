#include "driver/repl/transcript.h"

#include "driver/faults.h"
#include "frontend/inspect.h"
#include "ir/equations/reach.h"
#include "ir/passes/overview.h"

#include <algorithm>
#include <sstream>

namespace tl::driver {
namespace {

using frontend::Error;
using frontend::ast::Statement;

constexpr size_t mostUndone = 200;

size_t linesIn(const std::string& text) {
  return std::ranges::count(text, '\n');
}

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  return lines;
}

std::string firstLineOf(const std::string& text) {
  return text.substr(0, text.find('\n')) + (linesIn(text) > 1 ? " ..." : "");
}

bool laterStatementsCouldMend(const std::vector<Error>& errors) {
  return std::ranges::all_of(errors, [](const Error& error) { return error.lack == Error::Lack::OtherStatement; });
}

std::optional<frontend::Result> questionFrom(frontend::Result result, size_t firstLine) {
  ir::Program& program = *result.program;
  const auto isEarlier = [&](const auto& request) {
    return request.location.file != Transcript::name || request.location.line < firstLine;
  };
  std::erase_if(program.queries, isEarlier);
  std::erase_if(program.outputs, isEarlier);
  ir::dropNeedlessTraining(program, ir::rootsOf(program));
  return program.queries.empty() && program.outputs.empty() ? std::nullopt : std::optional(std::move(result));
}

} // namespace

Transcript::Transcript(frontend::Options options) : options(std::move(options)) {}

std::string Transcript::textOf(const Entries& entries) {
  std::string text;
  for (const Entry& entry : entries) {
    // The full stop keeps a line that starts with an operator from continuing the wrong statement.
    for (const std::string& line : linesOf(entry.text))
      text += (entry.isSetAside ? ". // set aside: " : "") + line + '\n';
  }
  return text;
}

size_t Transcript::entryAt(const Entries& entries, const Trial& trial, frontend::Span span) {
  const frontend::Analysis& analysis = *trial.result.analysis;
  const size_t line = analysis.locate(frontend::spanInFirstSource(analysis, span)).line;
  size_t entry = 0;
  for (size_t passed = 0; entry < entries.size() && (passed += linesIn(entries[entry].text)) < line;)
    ++entry;
  return entry;
}

Transcript::Trial Transcript::attempt(const Entries& tried) const {
  frontend::Result result = frontend::compileText(textOf(tried), name, options);
  std::vector<Error> errors = faultsIn(result);
  return {std::move(result), std::move(errors)};
}

/// Puts in force as many as it can of the entries that are set aside.
Transcript::Trial Transcript::settle(Entries& tried) const {
  std::set<size_t> onTrial;
  for (size_t entry = 0; entry < tried.size(); ++entry)
    if (std::exchange(tried[entry].isSetAside, false))
      onTrial.insert(entry);
  std::optional<Trial> cause;
  while (true) {
    Trial trial = attempt(tried);
    if (trial.errors.empty())
      return trial;
    const bool isIncomplete = laterStatementsCouldMend(trial.errors);
    std::set<size_t> blamed;
    bool othersAreFaultless = true;
    for (const Error& error : trial.errors) {
      if (const size_t entry = entryAt(tried, trial, error.span); onTrial.contains(entry))
        blamed.insert(entry);
      else
        othersAreFaultless = false;
    }
    if (blamed.empty() && (isIncomplete || onTrial.empty()))
      return isIncomplete && cause ? *cause : trial;
    // If the new entry fails only for want of these, their errors say more than its own.
    if (!cause && isIncomplete && othersAreFaultless)
      cause = trial;
    for (const size_t entry : blamed.empty() ? std::set(onTrial) : blamed) {
      tried[entry].isSetAside = true;
      onTrial.erase(entry);
    }
  }
}

std::string Transcript::render(const Trial& trial) const {
  return frontend::render(trial.errors, trial.result.analysis->sources, options.colour);
}

/// Says which entries have come into force.
std::string Transcript::commit(Entries next) {
  std::string notes;
  for (size_t entry = 0; next.size() > entries.size() && entry < entries.size(); ++entry)
    if (entries[entry].isSetAside && !next[entry].isSetAside)
      notes += fmt::format("now in force: {}\n", firstLineOf(next[entry].text));
  earlier.push_back(std::exchange(entries, std::move(next)));
  if (earlier.size() > mostUndone)
    earlier.pop_front();
  return notes;
}

Transcript::Reply Transcript::enter(std::string text, bool mayGoOn) {
  const size_t firstLine = linesIn(textOf(entries)) + 1;
  std::ranges::replace(text, '\r', '\n');
  Entries next = entries;
  next.push_back({text + '\n'});
  const Trial trial = settle(next);
  const frontend::Analysis& analysis = *trial.result.analysis;
  const uint32_t start = analysis.sources[0].startOfLine(firstLine);
  bool states = false, defines = false, continues = false;
  for (const Statement& statement : analysis.statements)
    if (statement.span.file == 0 && statement.span.end > start) {
      states = true;
      defines = defines || (statement.kind != Statement::Kind::Query && statement.kind != Statement::Kind::Write);
      continues = continues || statement.span.begin < start;
    }
  if (continues && !isLastEntryOpen)
    return {Verdict::Refused, "error: a line that starts with an operator continues a definition on the line before\n"};
  if (trial.errors.empty()) {
    isLastEntryOpen = states ? defines : isLastEntryOpen;
    return {Verdict::Accepted, defines ? commit(std::move(next)) : "", questionFrom(trial.result, firstLine)};
  }
  if (mayGoOn && trial.errors.back().lack == Error::Lack::RestOfStatement && trial.errors.back().span.file == 0)
    return {Verdict::Unfinished};
  isLastEntryOpen = defines && laterStatementsCouldMend(trial.errors);
  if (!isLastEntryOpen)
    return {Verdict::Refused, render(trial)};
  next = entries;
  next.push_back({text + '\n', true});
  commit(std::move(next));
  return {Verdict::SetAside, render(trial) + "set aside until later lines supply what is missing; :undo drops it\n"};
}

Transcript::Reply Transcript::forget(const std::string& tensorName) {
  Entries all = entries;
  for (Entry& entry : all)
    entry.isSetAside = false;
  const Trial whole = attempt(all);
  const frontend::Analysis& analysis = *whole.result.analysis;
  const std::optional<ir::TensorId> tensor = analysis.find(tensorName);
  if (!tensor)
    return {Verdict::Refused, fmt::format("error: '{}' is not defined\n", tensorName)};
  std::set<size_t> dropped;
  for (const size_t position : analysis[*tensor].definitions) {
    const frontend::Span span = analysis.statements[position].span;
    if (span.file != 0)
      return {Verdict::Refused, fmt::format("error: '{}' is defined in {}; edit that, and the next query reads it\n",
                                            tensorName, analysis.sources[span.file].name())};
    for (size_t entry = entryAt(all, whole, span); entry <= entryAt(all, whole, {0, span.end, span.end}); ++entry)
      dropped.insert(entry);
  }
  std::string notes;
  Entries kept, next;
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    if (dropped.contains(entry)) {
      notes += fmt::format("dropped: {}\n", firstLineOf(entries[entry].text));
      continue;
    }
    kept.push_back(entries[entry]);
    next.push_back({entries[entry].text, true});
  }
  if (const Trial trial = settle(next); !trial.errors.empty())
    return {Verdict::Refused, render(trial)};
  for (size_t entry = 0; entry < next.size(); ++entry)
    if (next[entry].isSetAside != kept[entry].isSetAside)
      notes +=
          fmt::format("{}: {}\n", next[entry].isSetAside ? "set aside" : "now in force", firstLineOf(next[entry].text));
  commit(std::move(next));
  isLastEntryOpen = false;
  return {Verdict::Accepted, notes};
}

Transcript::Reply Transcript::undo() {
  if (earlier.empty())
    return {Verdict::Refused, "error: there is nothing to undo\n"};
  const bool wasAdded = entries.size() > earlier.back().size();
  const std::string note = fmt::format("undone: {}\n", wasAdded ? firstLineOf(entries.back().text) : ":forget");
  entries = std::move(earlier.back());
  earlier.pop_back();
  isLastEntryOpen = false;
  return {Verdict::Accepted, note};
}

std::string Transcript::listing() const {
  std::string text;
  size_t number = 0;
  for (const Entry& entry : entries)
    for (const std::string& line : linesOf(entry.text))
      text += fmt::format("{:5} | {}{}\n", ++number, line, entry.isSetAside ? "  // set aside" : "");
  return text;
}

bool Transcript::hasAnySetAside() const {
  return std::ranges::any_of(entries, &Entry::isSetAside);
}

} // namespace tl::driver
