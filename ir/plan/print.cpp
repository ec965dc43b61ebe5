#include "ir/plan/print.h"

#include "ir/equations/print.h"
#include "ir/equations/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::plan {
namespace {

class Printer {
public:
  explicit Printer(const Plan& plan) : plan(plan), program(plan.program) {}

  std::string run() {
    for (const runtime::Source& source : plan.manifest.sources)
      line(0, "load {}{}", plan.manifest.tensors[source.values != runtime::none ? source.values : source.relation].name,
           source.file.path.empty() ? "" : fmt::format(" from \"{}\"", source.file.path));
    printStatements(plan.statements, 0);
    return std::move(text);
  }
  std::string run(const Kernel& printed) {
    printKernel(printed, 0);
    return std::move(text);
  }
  std::string run(const Statement& statement) {
    printHeading(statement, 0);
    return std::move(text);
  }

private:
  template <class... Arguments>
  void line(size_t depth, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text.append(2 * depth, ' ');
    text += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  /// Atoms and nests are shown as calls of made-up functions, so that the equations' printer does the rest.
  Expr readable(const Expr& expr) const {
    if (isTruth(expr))
      return readable(expr[0]);
    Node node = *expr;
    for (Expr& operand : node.operands)
      operand = readable(operand);
    if (isAtom(expr))
      node.text = nameOf(plan.tries[size_t(expr->integer)]);
    else if (expr->bindsIndices())
      node.text = fmt::format("{}{}", expr.is(Op::Exists) ? "any" : reducerNames[expr->reducer], expr->integer);
    node.op = isAtom(expr) || expr->bindsIndices() ? Op::Extern : node.op;
    return Expr(std::move(node));
  }
  std::string show(const Expr& expr) const {
    std::string shown = ir::print(program, readable(expr));
    constexpr std::string_view opening = "extern(\"";
    for (size_t start = shown.find(opening); start != std::string::npos; start = shown.find(opening, start)) {
      const size_t quote = shown.find('"', start + opening.size());
      shown.replace(quote, shown[quote + 1] == ',' ? 3 : 1, "(");
      shown.erase(start, opening.size());
    }
    return shown;
  }
  std::string show(const Exprs& exprs) const {
    std::vector<std::string> parts;
    for (const Expr& expr : exprs)
      parts.push_back(show(expr));
    return fmt::format("{}", fmt::join(parts, ", "));
  }
  std::string show(const std::vector<TensorId>& tensors) const {
    std::vector<std::string> names;
    for (const TensorId tensor : tensors)
      names.push_back(program[tensor].name);
    return fmt::format("{}", fmt::join(names, ", "));
  }

  std::string nameOf(const TrieUse& use) const {
    const std::string order = std::ranges::is_sorted(use.order) ? "" : fmt::format("<{}>", fmt::join(use.order, ","));
    return fmt::format("{}{}{}", use.role == TrieUse::Role::Delta ? "new " : "", program[use.relation].name, order);
  }

  std::string describe(const std::vector<BlockAxis>& axes) const {
    std::vector<std::string> parts;
    for (const BlockAxis& axis : axes)
      parts.push_back(fmt::format("{} {}{}", axis.size, axis.name.name, axis.isSerial ? "" : " [parallel]"));
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  std::string describe(TensorId tensor) const {
    const Layout& layout = plan.layouts.at(tensor);
    std::vector<std::string> modes;
    for (const Mode& mode : layout.modes) {
      const Interval* interval = program[mode.relation].interval();
      modes.push_back(interval != nullptr ? fmt::format("{}:{}", show(interval->begin), show(interval->end))
                                          : program[mode.relation].name);
    }
    if (plan.cutModes.contains(tensor))
      for (const auto& [mode, axis] : plan.cutModes.at(tensor))
        modes[mode] = fmt::format("{} {}", axis.size, axis.name.name);
    if (layout.window != 0)
      modes.front() = fmt::format("last {} of {}", layout.window, modes.front());
    return fmt::format("[{}]", fmt::join(modes, " x "));
  }

  void printStatements(const Statements& statements, size_t depth) {
    for (const Statement& statement : statements) {
      printHeading(statement, depth);
      printStatements(statement.body, depth + 1);
      if (statement.kind == Statement::Kind::Steps && statement.number != runtime::none)
        printKernel(plan.kernels[statement.number], depth + 1);
      if (!statement.scoring.empty())
        line(depth, "after each epoch");
      printStatements(statement.scoring, depth + 1);
    }
  }

  void printHeading(const Statement& statement, size_t depth) {
    using Kind = Statement::Kind;
    const std::string& name = program[statement.tensor].name;
    switch (statement.kind) {
    case Kind::Measure: return;
    case Kind::Allocate:
      if (plan.overwrites.contains(statement.tensor))
        return line(depth, "keep {} in {}", name, program[plan.storageOf(statement.tensor)].name);
      return line(depth, "allocate {} {}", name, describe(statement.tensor));
    case Kind::Fill: return line(depth, "fill {}[{}] with {}", name, show(statement.exprs), statement.value);
    case Kind::Run: return printKernel(plan.kernels[statement.number], depth);
    case Kind::Release: return line(depth, "clear {}", name);
    case Kind::Seal: return line(depth, "complete {}", name);
    case Kind::Rank: return line(depth, "sort for ranks");
    case Kind::Primitive:
      return line(depth, "{} = {}({})", name, operatorNames[plan.manifest.primitives[statement.number].kind],
                  show(plan.program[statement.tensor].primitive()->operands));
    case Kind::Close: return line(depth, "while there is anything new in {}", show(statement.tensors));
    case Kind::CloseByKey: return line(depth, "for each key of {}, in parallel", show(statement.tensors));
    case Kind::Steps:
      return line(depth, "for {} in {}:{}{}", statement.clock.name, show(statement.exprs[0]), show(statement.exprs[1]),
                  statement.value < 0 ? ", downwards" : "");
    case Kind::Blocks:
      line(depth, "in blocks of {}", describe(statement.axes));
      for (const TensorId own : statement.tensors)
        printHeading({.kind = Kind::Allocate, .tensor = own}, depth + 1);
      return;
    case Kind::Settle: return line(depth, "until {} settle", show(statement.tensors));
    case Kind::Train: return line(depth, "for each step of training");
    }
  }

  std::string describe(const Step& step) const {
    switch (step.kind) {
    case Step::Kind::Count: return fmt::format("for {} in {}:{}", step.index.name, show(step.lower), show(step.upper));
    case Step::Kind::Rows: return "for rows " + show(step.atoms);
    case Step::Kind::Scan: return fmt::format("for {} in {}", step.index.name, show(step.atoms));
    case Step::Kind::Tally: return fmt::format("count {} in {}", step.index.name, show(step.atoms));
    case Step::Kind::Let: return fmt::format("let {} = {}", step.index.name, show(step.expr));
    case Step::Kind::Test: return "if " + show(step.expr);
    case Step::Kind::Block:
      return fmt::format("for blocks of {} of {}{}", step.size, step.index.name,
                         step.expr.is(Op::Reduce) ? ", carrying " + show(step.expr) : "");
    case Step::Kind::Within: return fmt::format("if {} is in the block", show(step.expr));
    default: return fmt::format("pack {}{}", show(step.expr), step.box.back().tile.lanes == 1 ? ", turned" : "");
    }
  }

  size_t printSteps(const Nest& nest, size_t depth) {
    for (const Step& step : nest.steps) {
      const std::string lanes = step.tile.lanes > 1 ? fmt::format(" of {} lanes", step.tile.lanes) : "";
      line(depth, "{}{}{}", describe(step),
           step.tile.width() > 1 && step.isLoop() ? fmt::format("  [{} at once{}]", step.tile.copies, lanes) : "",
           step.isSplit                   ? (kernel->needsCopies ? "  [parallel, on copies]" : "  [parallel]")
           : step.within && step.isLoop() ? "  [block]"
                                          : "");
      depth += step.isLoop() || step.kind == Step::Kind::Block ? 1 : 0;
      for (const Prefetch& prefetch : step.prefetches)
        line(depth, "prefetch {} for a later {}", program[prefetch.slice->tensor].name, show(prefetch.slice[0]));
    }
    if (nest.mask != always())
      line(depth, "where {}", show(nest.mask));
    return depth;
  }

  std::string describeAction() const {
    using Action = Kernel::Action;
    const std::string value = show(kernel->nests.front().value);
    switch (kernel->action) {
    case Action::Assign: return fmt::format("{} = {}", show(kernel->target), value);
    case Action::Combine:
    case Action::Total:
    case Action::Improve:
      return fmt::format("{} {}= {}", show(kernel->target),
                         kernel->reducer == Reducer::Sum ? "+" : reducerNames[kernel->reducer], value);
    case Action::Insert: return "insert " + show(kernel->fresh);
    case Action::InsertAll: return fmt::format("insert the row {} into {}", show(kernel->source), show(kernel->fresh));
    case Action::Emit: return fmt::format("list ({}) {}", show(kernel->arguments), value);
    case Action::Fault: return "fail";
    default: return "stop";
    }
  }

  void printKernel(const Kernel& printed, size_t depth) {
    kernel = &printed;
    const bool joins = std::ranges::any_of(printed.nests, [](const Nest& nest) {
      return std::ranges::any_of(
          nest.steps, [](const Step& step) { return step.kind == Step::Kind::Scan || step.kind == Step::Kind::Tally; });
    });
    const bool reduces = printed.nests.size() > 1 || printed.action == Kernel::Action::Total;
    const char* kind = joins || printed.fresh != always() ? "join" : reduces ? "contraction" : "map";
    line(depth, "{} for {} (line {}, about {:.2g} us)", kind, program[printed.tensor].name, printed.location.line,
         printed.work / 1000);
    const size_t innermost = printSteps(printed.nests.front(), depth + 1);
    line(innermost, "{}", describeAction());
    for (const auto& [target, value] : printed.followers)
      line(innermost, "{} = {}", show(target), show(value));
    for (size_t number = 1; number < printed.nests.size(); ++number) {
      line(depth + 1, "nest {}", number);
      const size_t inside = printSteps(printed.nests[number], depth + 2);
      if (printed.nests[number].value != always())
        line(inside, "{}", show(printed.nests[number].value));
    }
  }

  const Plan& plan;
  const Program& program;
  const Kernel* kernel = nullptr;
  std::string text;
};

} // namespace

std::string print(const Plan& plan) {
  return Printer(plan).run();
}

std::string print(const Plan& plan, const Kernel& kernel) {
  return Printer(plan).run(kernel);
}

std::string printHeading(const Plan& plan, const Statement& statement) {
  return Printer(plan).run(statement);
}

} // namespace tl::plan
