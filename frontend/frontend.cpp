#include "frontend/frontend.h"

#include "frontend/file_specs.h"
#include "frontend/formulas.h"
#include "frontend/habits.h"
#include "frontend/inspect.h"
#include "frontend/size_limits.h"

namespace tl::frontend {
namespace {

int precisionOf(Analysis& analysis) {
  const ast::Expr* given = nullptr;
  analysis.forEachStatement([&](const ast::Statement& statement) {
    if (statement.kind != ast::Statement::Kind::Precision)
      return;
    if (statement.body.integer != 32 && statement.body.integer != 64)
      throw Error(statement.body.span, "the precision is 32 or 64");
    if (given != nullptr && given->integer != statement.body.integer)
      throw Error(statement.body.span, "a program has one precision").note(given->span, "the other is here");
    given = &statement.body;
  });
  return given == nullptr ? 64 : static_cast<int>(given->integer);
}

void putInputsBesideIncludes(Analysis& analysis) {
  for (ast::Statement& statement : analysis.statements) {
    if (statement.span.file == 0 || statement.kind != ast::Statement::Kind::Equation || !namesFile(statement.body))
      continue;
    ast::Expr& path = statement.body.operands.empty() ? statement.body : statement.body[0];
    const std::filesystem::path program = includeOf(analysis, statement.span.file)->body.text;
    if (path.is(ast::Kind::String))
      path.text = program.parent_path() / path.text;
  }
}

std::optional<ir::Program> translate(Analysis& analysis, const Options& options) {
  if (options.includesArePrograms)
    putInputsBesideIncludes(analysis);
  chooseFormulaReaders(analysis);
  analysis.precision = options.precision.value_or(precisionOf(analysis));
  if (!analysis.statements.empty() && analysis.statements.front().kind == ast::Statement::Kind::Explicit) {
    if (!options.settings.empty())
      analysis.report(Error({}, "--set cannot change an explicit program, whose sizes are already worked out"));
    return lowerExplicit(analysis);
  }
  refuseAccidents(analysis);
  declareTensors(analysis, options);
  resolveNames(analysis);
  placeSums(analysis);
  inferTypes(analysis, options);
  if (!analysis.errors.empty())
    return std::nullopt;
  return lower(analysis);
}

} // namespace

Result compileText(std::string_view text, const std::string& name, const Options& options) {
  const auto analysis = std::make_shared<Analysis>();
  analysis->sources.emplace_back(name, text);
  Result result{.analysis = analysis};
  std::vector<Error> syntaxErrors;
  try {
    if (text.size() > limits::sourceBytes)
      throw Error({}, "a program may have at most {} MiB", limits::sourceBytes >> 20)
          .help("put the data in a file of its own");
    parse(*analysis, 0);
    syntaxErrors = std::exchange(analysis->errors, {});
    result.program = translate(*analysis, options);
  } catch (Error& error) {
    analysis->errors.push_back(std::move(error));
  } catch (const Analysis::TooManyErrors&) {
    // They are all in `errors`.
  } catch (const ir::ProgramError& error) {
    analysis->errors.push_back(Error(analysis->spanAt(error.location), "{}", error.what()));
  }
  // An editor still wants to know the rest, but a statement that could not be read makes its tensor look undefined.
  if (!syntaxErrors.empty())
    analysis->errors = std::move(syntaxErrors);
  if (!analysis->errors.empty())
    result.program.reset();
  result.diagnostics = render(analysis->errors, analysis->sources, options.colour);
  return result;
}

Result compileFile(const std::filesystem::path& path, const Options& options) {
  std::string text;
  try {
    text = readSourceFile(path);
  } catch (const std::runtime_error& failure) {
    return {.diagnostics = render({Error({}, "{}", failure.what())}, {}, options.colour),
            .analysis = std::make_shared<Analysis>()};
  }
  return compileText(text, path.string(), options);
}

} // namespace tl::frontend
