#include "frontend/inspect.h"

#include "frontend/builtins.h"
#include "frontend/whole_tensors.h"
#include "ir/equations/print.h"

#include <fmt/ranges.h>

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Kind;
using ast::Statement;
using Form = Statement::Kind;

struct Place {
  const Statement* statement = nullptr;
  /// The innermost part with a name, if any.
  const Expr* named = nullptr;
};

Place placeAt(const Analysis& analysis, uint32_t character) {
  Place place;
  // A cursor just after a name is still on it.
  const auto touches = [&](Span span) { return span.file == 0 && span.begin <= character && character <= span.end; };
  for (const Statement& statement : analysis.statements) {
    if (!touches(statement.span))
      continue;
    if (place.named == nullptr)
      place.statement = &statement;
    const auto look = [&](const Expr& part) {
      // The indices that a whole tensor is given have its span.
      if (!part.text.empty() && !part.is(Kind::Compare) && touches(part.span) &&
          (place.named == nullptr || place.named->span != part.span))
        place = {&statement, &part};
    };
    ast::visit(statement.head, look);
    ast::visit(statement.body, look);
    for (const Expr& option : statement.options)
      ast::visit(option, look);
  }
  return place;
}

std::optional<TensorId> tensorNamedBy(const Analysis& analysis, const Expr& part) {
  // A statement with an error may not be resolved.
  return part.is(Kind::Access) || part.is(Kind::Apply) || part.is(Kind::Name) ? analysis.find(part.text) : std::nullopt;
}

std::string namesOf(const Analysis& analysis, const std::vector<ast::VariableId>& variables) {
  std::vector<std::string_view> names;
  for (const ast::VariableId variable : variables)
    names.emplace_back(analysis.variables[variable].name);
  return fmt::format("{}", fmt::join(names, ", "));
}

/// As it would follow the index's colon. Empty unless the range is an interval.
std::string intervalOf(const Result& result, std::optional<TensorId> range) {
  const ir::Interval* interval = result.program && range ? (*result.program)[*range].interval() : nullptr;
  if (interval == nullptr)
    return {};
  const auto show = [&](const ir::Expr& bound) { return ir::print(*result.program, bound); };
  return interval->begin == ir::integer(0) ? show(interval->end)
                                           : fmt::format("range({}, {})", show(interval->begin), show(interval->end));
}

std::string annotated(const Result& result, const std::string& name, ir::Type type, std::optional<TensorId> range) {
  const std::string interval = intervalOf(result, range);
  return fmt::format("{}: {}", name, !interval.empty() ? interval : type == ir::Type::Integer ? "int" : "symbol");
}

/// The user's tensors whose values make up a range that is no interval.
std::set<std::string> suppliersOf(const Result& result, TensorId range) {
  const ir::Program& program = *result.program;
  const auto isUsers = [&](TensorId tensor) { return size_t(tensor) < result.analysis->tensors.size(); };
  std::set<TensorId> read{range};
  if (!isUsers(range))
    for (const ir::Equation& equation : program.equations)
      if (equation.target == range)
        ir::collectTensors(equation.body, read);
  std::set<std::string> names;
  for (const TensorId tensor : read)
    if (isUsers(tensor))
      names.insert(program[tensor].name);
  return names;
}

std::string axisName(const Analysis& analysis, const TensorInfo& tensor, size_t axis) {
  for (const size_t position : tensor.definitions)
    if (const Expr& head = analysis.statements[position].head;
        axis < head.operands.size() && head[axis].is(Kind::Index))
      return head[axis].text;
  return madeUpIndexName(axis);
}

std::string kindOf(const TensorInfo& tensor) {
  if (tensor.constant)
    return fmt::format("a scalar, {}", tensor.constant->real);
  return fmt::format("a {}{}{}", tensor.isLearned ? "learned " : "", tensor.cycle ? "recursive " : "",
                     tensor.isRelation  ? "relation"
                     : tensor.rank == 0 ? "scalar"
                                        : "real tensor");
}

class SumWriter {
public:
  SumWriter(const Analysis& analysis, const Statement& statement) : analysis(analysis), statement(statement) {
    walk(statement.body, 0);
    ast::visit(statement.body, [&](const Expr& part) {
      if (part.is(Kind::Index) && part.variable && !analysis.variables[*part.variable].isOnLeft &&
          placed.insert(*part.variable).second)
        atTop.push_back(*part.variable);
    });
  }

  /// Empty if the statement reduces nothing but what it says.
  std::string text() const {
    if (insertions.empty() && atTop.empty())
      return {};
    std::string text;
    const Source& source = analysis.sources[0];
    const ir::Location start = source.locate(statement.span.begin);
    for (uint32_t line = start.line, at = statement.span.begin; line <= source.locate(statement.span.end).line;
         ++line) {
      at = std::max(at, source.startOfLine(line));
      const auto insert = [&] { text += insertions.contains(at) ? insertions.at(at) : ""; };
      insert();
      for (const std::string_view character :
           source.charactersOfLine(line, at - source.startOfLine(line), statement.span.end - at)) {
        text += character;
        ++at;
        insert();
      }
      text += '\n';
    }
    if (atTop.empty())
      return text;
    if (statement.kind == Form::Rule)
      return text + fmt::format("// holds for some {}\n", namesOf(analysis, atTop));
    return text + fmt::format("// {}= runs over {}\n", statement.word, namesOf(analysis, atTop));
  }

private:
  void walk(const Expr& part, size_t depth) {
    const bool isExistential = statement.kind == Form::Rule && depth <= 1 && !part.is(Kind::Not);
    const bool isSum = !part.summed.empty() && !isExistential && !part.is(Kind::Not) && !part.isCall("concat");
    if (!isExistential)
      placed.insert(part.summed.begin(), part.summed.end());
    if (part.is(Kind::Reduction))
      for (const Expr& bound : part[0].operands)
        placed.insert(*bound.variable);
    if (isSum)
      insertions[part.span.begin] += fmt::format("sum[{}](", namesOf(analysis, part.summed));
    for (const Expr& operand : part.operands)
      walk(operand, depth + 1);
    if (isSum)
      insertions[part.span.end] += ')';
  }

  const Analysis& analysis;
  const Statement& statement;
  std::map<uint32_t, std::string> insertions;
  std::set<ast::VariableId> placed;
  /// Left to the rule or to the equation's operator.
  std::vector<ast::VariableId> atTop;
};

} // namespace

const Statement* includeOf(const Analysis& analysis, uint32_t file) {
  // A file's statements come just before the one that includes it.
  const auto fileOf = [](const Statement& statement) { return statement.span.file; };
  const auto& all = analysis.statements;
  const auto include = std::ranges::find(std::ranges::find(all, file, fileOf), all.end(), 0U, fileOf);
  return include == all.end() ? nullptr : &*include;
}

Span spanInFirstSource(const Analysis& analysis, Span span) {
  if (span.file == 0)
    return span;
  const Statement* include = includeOf(analysis, span.file);
  return include == nullptr ? Span{0} : include->span;
}

std::string describe(const Result& result, TensorId id) {
  const TensorInfo& tensor = (*result.analysis)[id];
  if (!tensor.rank || tensor.axisTypes.size() != tensor.rank)
    return tensor.name + '\n';
  std::vector<std::string> axes;
  std::string notes;
  for (size_t axis = 0; axis < *tensor.rank; ++axis) {
    const std::string name = axisName(*result.analysis, tensor, axis);
    const std::optional<TensorId> range = result.program ? (*result.program)[id].axes[axis].within : std::nullopt;
    axes.push_back(annotated(result, name, tensor.axisTypes[axis], range));
    if (const auto suppliers =
            range && intervalOf(result, range).empty() ? suppliersOf(result, *range) : std::set<std::string>();
        !suppliers.empty())
      notes += fmt::format("// {} ranges over the values in {}\n", name, fmt::join(suppliers, ", "));
  }
  const std::string brackets = tensor.isRelation ? fmt::format("({})", fmt::join(axes, ", "))
                               : axes.empty()    ? ""
                                                 : fmt::format("[{}]", fmt::join(axes, ", "));
  return fmt::format("{}{}  // {}\n{}", tensor.name, brackets, kindOf(tensor), notes);
}

std::optional<Explanation> explain(const Result& result, uint32_t character) {
  const Analysis& analysis = *result.analysis;
  const auto [statement, named] = placeAt(analysis, character);
  if (statement == nullptr || analysis.statements.front().kind == Form::Explicit)
    return std::nullopt;
  Explanation explanation{statement->span};
  if (const auto tensor = named != nullptr ? tensorNamedBy(analysis, *named) : std::nullopt) {
    explanation = {named->span, describe(result, *tensor)};
  } else if (named != nullptr && named->variable && !statement->isBroken) {
    const Variable& index = analysis.variables[*named->variable];
    explanation = {named->span, annotated(result, index.name, index.type, index.range) + "  // an index\n"};
  }
  if ((statement->kind == Form::Equation || statement->kind == Form::Rule) && !statement->isBroken &&
      statement->head.is(Kind::Access))
    if (const std::string sums = SumWriter(analysis, *statement).text(); !sums.empty())
      explanation.text += (explanation.text.empty() ? "" : "\n") + sums;
  return explanation.text.empty() ? std::nullopt : std::optional(explanation);
}

std::vector<Span> definitionsOf(const Analysis& analysis, uint32_t character) {
  const auto [statement, named] = placeAt(analysis, character);
  std::vector<Span> spans;
  if (statement != nullptr && statement->kind == Form::Include) {
    const auto path = std::filesystem::path(analysis.sources[0].name()).parent_path() / statement->body.text;
    for (uint32_t file = 0; file < analysis.sources.size(); ++file)
      if (std::error_code ignored; std::filesystem::equivalent(analysis.sources[file].name(), path, ignored))
        spans.push_back({file});
  } else if (named == nullptr) {
    return spans;
  } else if (named->variable) {
    spans.push_back(analysis.variables[*named->variable].span);
  } else if (const std::optional<TensorId> tensor = tensorNamedBy(analysis, *named)) {
    bool hasData = false;
    for (const size_t position : analysis[*tensor].definitions) {
      const Statement& definition = analysis.statements[position];
      if ((definition.kind != Form::Fact && definition.kind != Form::Element) || !std::exchange(hasData, true))
        spans.push_back(definition.head.span);
    }
    if (spans.empty())
      spans.push_back(analysis[*tensor].span);
  } else if (named->is(Kind::Call)) {
    for (const Statement& other : analysis.statements)
      if (other.kind == Form::Extern && other.head.text == named->text)
        spans.push_back(other.head.span);
  }
  return spans;
}

std::set<std::string> namesIn(const Analysis& analysis) {
  const std::vector<std::string> functions = builtinNames();
  std::set<std::string> names(functions.begin(), functions.end());
  for (const TensorInfo& tensor : analysis.tensors)
    names.insert(tensor.name);
  for (const auto& external : analysis.externs)
    names.insert(external.first);
  return names;
}

} // namespace tl::frontend
