#include "driver/why/why.h"

#include "codegen/backend.h"
#include "driver/why/explanation.h"
#include "frontend/analysis.h"
#include "runtime/embedding/instance.h"

namespace tl::driver {
namespace {

using namespace ir;

/// The text is read as a program that states one fact.
Expr factIn(std::string_view text, const Program& program, const frontend::Analysis& analysis) {
  const frontend::Result read = frontend::compileText(text.substr(0, text.find_last_not_of("? \t") + 1), "fact");
  const auto* stated = read.program && read.analysis->statements.size() == 1 && !read.program->tensors.empty()
                           ? std::get_if<Elements>(&read.program->tensors.front().source)
                           : nullptr;
  if (stated == nullptr)
    throw UsageError(fmt::format("'{}' is not one fact, such as Ancestor(Ann, Cy)", text));
  const std::string& name = read.program->tensors.front().name;
  const std::optional<TensorId> relation = analysis.find(name);
  if (!relation || !program[*relation].isRelation)
    throw UsageError(fmt::format("the program has no relation '{}'", name));
  const std::vector<Axis>& axes = program[*relation].axes;
  Exprs positions = stated->rows.front();
  if (positions.size() != axes.size())
    throw UsageError(
        fmt::format("'{}' has {}, not {}", name, frontend::counted(axes.size(), "axis", "axes"), positions.size()));
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (positions[axis].is(Op::Symbol) && axes[axis].type == Type::Integer)
      throw UsageError(fmt::format("axis {} of '{}' holds integers, not '{}'", axis + 1, name, positions[axis]->text));
    // Digits in a file are a symbol, unless the program computes with them.
    if (positions[axis].is(Op::Integer) && axes[axis].type == Type::Symbol)
      positions[axis] = symbol(std::to_string(positions[axis]->integer));
  }
  return program.access(*relation, positions);
}

std::vector<Exprs> rowsOf(const files::SortedTable& table) {
  std::vector<Exprs> rows(table.rowCount);
  for (size_t axis = 0; axis < table.columns.size(); ++axis) {
    const files::Column& column = table.columns[axis];
    Exprs symbols;
    for (size_t place = 0; column.symbols != nullptr && place < table.symbolsOn[axis].size(); ++place)
      symbols.push_back(symbol(std::string(table.symbolsOn[axis][place])));
    for (size_t row = 0; row < rows.size(); ++row)
      rows[row].push_back(column.symbols != nullptr ? symbols[size_t(column.cells[row])] : integer(column.cells[row]));
  }
  for (size_t row = 0; table.hasValues && row < rows.size(); ++row)
    rows[row].push_back(real(table.values[row]));
  return rows;
}

std::vector<std::vector<Exprs>> answersOf(frontend::Result checked, const Inquiry& inquiry, const Job& job) {
  const codegen::Machine machine = machineFor(job, Purpose::Run);
  plan::Plan plan = planFor(job, reported(compile(std::move(checked), job.options)), machine, Purpose::Run);
  for (plan::Kernel& kernel : plan.kernels)
    kernel.isSlight = kernel.isSlight || inquiry.searches.contains(kernel.tensor);
  const codegen::LoadedProgram loaded = codegen::load(plan, machine, job.libraries);
  runtime::Instance instance(plan.manifest, loaded.entry, job.running);
  std::vector<std::vector<Exprs>> answers;
  for (const runtime::Result& result : instance.run({.seed = job.running.training.seed}))
    answers.push_back(rowsOf(*result.rows));
  return answers;
}

} // namespace

std::string why(frontend::Result checked, std::string_view fact, const Job& job) {
  const std::shared_ptr<const frontend::Analysis> analysis = checked.analysis;
  Program program =
      *reported({.program = std::move(checked.program), .diagnostics = std::exchange(checked.diagnostics, {})}).program;
  const Expr asked = factIn(fact, program, *analysis);
  Inquiry inquiry = inquire(program, asked, analysis->tensors.size());
  const Details details = askForDetails(program, inquiry);
  checked.program = program;
  const Findings findings{*analysis, program, inquiry, details, answersOf(std::move(checked), inquiry, job)};
  return findings.answers[inquiry.verdict].empty() ? failuresOf(asked, findings)
                                                   : proofOf(asked, findings, job.running.inputs);
}

} // namespace tl::driver
