#include "frontend/habits.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <span>

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Kind;
using ast::Statement;
using Form = Statement::Kind;

struct Habit {
  /// With spaces between them.
  std::string_view spellings;
  std::string_view advice;

  bool hasSpelling(const std::function<bool(std::string_view)>& fits) const {
    for (std::string_view rest = spellings; !rest.empty();) {
      const std::string_view spelling = rest.substr(0, rest.find(' '));
      if (fits(spelling))
        return true;
      rest.remove_prefix(std::min(rest.size(), spelling.size() + 1));
    }
    return false;
  }
};

constexpr std::string_view onCounting = "an index that the left side lacks is summed, so Count[x] = R(x, y) counts";
constexpr std::string_view onProducts = "write the indices: C[i, k] = A[i, j] B[j, k]";
constexpr std::string_view onLoops = "an equation holds for each value of its indices: X[i: 10] = ...";
constexpr std::string_view onPrinting = "to print a tensor, write its name and '?'";

constexpr Habit names[] = {
    {"and", "put commas between conditions, or factors side by side"},
    {"or", "write a rule for each alternative"},
    {"if else where", "multiply by each condition: (X[i] > 0) A[i] + (X[i] <= 0) B[i]"},
    {"for in range arange", onLoops},
    {"true false True False", "write 1 or 0; a fact with no arguments is Flag()"},
    {"count", onCounting},
    {"len shape", "size(i) is the number of values of the index i"},
    {"mean average", "write avg[i](...), or avg= for the whole right side"},
    {"pow power square", "write a power with '^'"},
    {"ln", "'log' is the natural logarithm"},
    {"pi", "define it: pi = 3.141592653589793"},
    {"matmul dot einsum transpose outer", onProducts},
    {"zeros ones eye", "give each index its range: X[i: 3, j: 3] = 0, or = (i == j)"},
    {"rand randn random", "uniform() and normal() draw a value for each element on the left"},
    {"load open read read_csv input", R"(set the tensor equal to the file: Edge(x, y) = "edges.csv")"},
};

constexpr Habit lineStarts[] = {
    {".decl .type", "nothing is declared: an axis holds integers or symbols according to its use"},
    {".input", R"(set the relation equal to its file: edge(x, y) = "edge.facts")"},
    {".output", R"(set a file equal to the relation, as in "path.tsv" = path, or print it with path?)"},
    {".printsize", onCounting},
    {"?-", R"(a query ends with its question mark: edge("a", x)?)"},
    {"%", "a comment starts with // or #"},
};

constexpr Habit firstWords[] = {
    {"import from", R"(the functions are built in, and include "parts.tl" reads another file)"},
    {"for while", onLoops},
    {"def", "there are no functions of one's own: define a tensor, with an index for each argument"},
    {"minimise maximise", "write it with a z: minimize, maximize"},
    {"print", onPrinting},
};

constexpr Habit signs[] = {
    {"\\+ ~ ¬", "negate with '!' or 'not'"},
    {"\\= <> =\\= ≠", "write '!='"},
    {"=< ≤ ≥", "write '<=' or '>='"},
    {"{", onCounting},
    {"@", onProducts},
    {"..", "write a range as its length, as in i: 10, and bound it with a comparison"},
    {":=", "write '='"},
    {"-> =>", "a rule has its head first: Head(x) :- Body(x)."},
    {"-= *= /=", "an equation is no assignment: give the new value a name of its own"},
};

std::string_view adviceIn(std::span<const Habit> habits, const std::function<bool(std::string_view)>& fits) {
  const auto found = std::ranges::find_if(habits, [&](const Habit& habit) { return habit.hasSpelling(fits); });
  return found == habits.end() ? "" : found->advice;
}

/// `at` is where in the line the error is.
std::string_view adviceOnLine(std::string_view line, size_t at) {
  const std::string_view words = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  const auto isAtError = [&](std::string_view sign) {
    return line.find(sign, at - std::min(at, sign.size() - 1)) <= at + 1;
  };
  for (const std::string_view advice :
       {adviceIn(lineStarts, [&](std::string_view start) { return words.starts_with(start); }),
        adviceIn(firstWords, [&](std::string_view word) { return words.starts_with(std::string(word) + ' '); }),
        adviceIn(signs, isAtError)})
    if (!advice.empty())
      return advice;
  if (line.substr(at).starts_with(":-"))
    return "a rule has one ':-'; does the rule before this one end in a comma?";
  if (line.substr(0, at).find("= [") != std::string_view::npos)
    return "an array holds literal numbers with commas between them; compute an element as X[0] = ...";
  if (words.ends_with('?') && words.find_first_of("?=") == words.size() - 1)
    return "a query names one tensor: give this an equation or a rule first";
  return {};
}

/// Up to the end of its first line.
std::string textOf(const Analysis& analysis, Span span) {
  const ir::Location at = analysis.locate(span);
  const Source& source = analysis.sources[span.file];
  return fmt::format("{}", fmt::join(source.charactersOfLine(at.line, at.column - 1, span.end - span.begin), ""));
}

/// How many of the fact's symbols are spelled as indices of the rule.
size_t indicesAmong(const Expr& fact, const Statement& rule) {
  std::set<std::string_view> indices;
  for (const Expr* side : {&rule.head, &rule.body})
    ast::visit(*side, [&](const Expr& part) {
      if (part.is(Kind::Name) && part.isLowerCase)
        indices.insert(part.text);
    });
  return std::ranges::count_if(
      fact.operands, [&](const Expr& argument) { return argument.is(Kind::Name) && indices.contains(argument.text); });
}

void checkFact(const Analysis& analysis, const Statement& fact, const Statement* before) {
  const Expr& head = fact.head;
  if (head.text == "print" && head.operands.size() == 1 && !head[0].is(Kind::String))
    throw Error(fact.span, "this would state a fact, and print nothing").help("{}", onPrinting);
  if (before == nullptr || before->span.file != fact.span.file || before->kind == Form::Fact)
    return;
  const ir::Location start = analysis.locate(before->span), at = analysis.locate(fact.span);
  const uint32_t lastLine = analysis.locate({fact.span.file, before->span.end}).line;
  if (before->kind == Form::Equation && at.line == lastLine && fact.span.begin == before->span.end + 1)
    throw Error({fact.span.file, before->span.end, fact.span.end}, "a full stop ends the equation before '{}'",
                head.text)
        .help("a tensor has no methods: write its indices, as in A[j, i]; a file's name needs double quotes");
  if (before->kind != Form::Rule || at.line != lastLine + 1 || indicesAmong(head, *before) == 0)
    return;
  const Error doubt(fact.span, "is this a fact, or a condition of the rule above it?");
  if (at.column > start.column)
    throw Error(doubt).help("end the line above with a comma for a condition, or do not indent a fact");
  const std::string rest = textOf(analysis, {fact.span.file, before->span.end, fact.span.begin});
  if (const size_t next = rest.find_first_not_of(" \t"); next == std::string::npos || rest[next] != '.')
    throw Error(doubt).help("end the line above with a comma for a condition, or with a full stop");
}

/// `1 000` and `1.000.000` would be products.
void checkProduct(const Analysis& analysis, const Expr& product) {
  for (size_t at = 1; at < product.operands.size(); ++at) {
    const Expr &first = product[at - 1], &second = product[at];
    const uint32_t gap = second.span.begin - first.span.end;
    if (gap > 1 || !ast::literalIn(first) || (!second.is(Kind::Integer) && !second.is(Kind::Real)))
      continue;
    const std::string between = textOf(analysis, {first.span.file, first.span.end, second.span.begin});
    const bool isGroup = std::min(second.text.find_first_not_of("0123456789"), second.text.size()) == 3;
    if (gap == 0 || (isGroup && (between == " " || between == "\u00A0")))
      throw Error(first.span.through(second.span), "is this one number, or a product of two?")
          .help("write a number with no spaces and at most one point, or a product with '*'");
  }
}

} // namespace

std::string_view adviceOnName(std::string_view name) {
  return adviceIn(names, [&](std::string_view spelling) { return spelling == name; });
}

Error withAdviceOnHabits(Error error, const Source& source) {
  constexpr size_t longestLine = 500;
  const ir::Location at = source.locate(error.span.begin);
  if (at.column > longestLine)
    return error;
  const auto joined = [&](size_t count) {
    return fmt::format("{}", fmt::join(source.charactersOfLine(at.line, 0, count), ""));
  };
  if (const std::string_view advice = adviceOnLine(joined(longestLine), joined(at.column - 1).size()); !advice.empty())
    error.advice = advice;
  return error;
}

void refuseAccidents(Analysis& analysis) {
  const Statement* last = nullptr;
  analysis.forEachStatement([&](const Statement& statement) {
    const Statement* before = std::exchange(last, &statement);
    if (statement.kind == Form::Fact)
      checkFact(analysis, statement, before);
    const auto check = [&](const Expr& part) {
      if (part.is(Kind::Product))
        checkProduct(analysis, part);
    };
    ast::visit(statement.head, check);
    ast::visit(statement.body, check);
    for (const Expr& option : statement.options)
      ast::visit(option, check);
    if (statement.kind == Form::Print && statement.options.empty())
      throw Error(statement.span, "there is no 'print' statement").help("{}", onPrinting);
  });
}

} // namespace tl::frontend
