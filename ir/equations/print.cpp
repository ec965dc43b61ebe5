#include "ir/equations/print.h"

#include "ir/equations/expr_printer.h"
#include "ir/equations/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::ir {
namespace {

std::string quotedList(const std::vector<std::string>& strings) {
  std::vector<std::string> items;
  for (const std::string& text : strings)
    items.push_back(ir::quoted(text));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string fileText(const files::FileSpec& file) {
  const std::string start = !file.path.empty() ? fmt::format("{}({}, ", formatNames[file.format], ir::quoted(file.path))
                            : files::holdsArray(file.format) ? "array("
                                                             : "rows(";
  std::string text =
      fmt::format("{}name = {}, indices = {}", start, ir::quoted(file.tensorName), quotedList(file.indexNames));
  if (!file.columns.empty())
    text += ", columns = " + quotedList(file.columns);
  if (file.header)
    text += fmt::format(", header = {}", *file.header);
  if (file.repeats != files::Repeats::Refuse)
    text += fmt::format(", repeats = {}", repeatsNames[file.repeats]);
  return text + ")";
}

/// Statements are printed first and declarations last, so that only the tensors in use are declared.
class ProgramPrinter {
public:
  explicit ProgramPrinter(const Program& program) : program(program), names(program.tensors.size()) {
    for (const bool isSpellable : {true, false})
      for (size_t position = 0; position < names.size(); ++position) {
        std::string name = spellableName(program.tensors[position].name);
        if ((name == program.tensors[position].name) != isSpellable)
          continue;
        while (!taken.insert(name).second)
          name += '\'';
        names[position] = name;
      }
  }

  std::string run() {
    std::string equations;
    for (const Equation& equation : program.equations)
      equations += printer().equation(equation) + "\n";
    for (const Check& check : program.checks)
      equations += checkText(check);
    for (const TensorId stop : program.stops)
      equations += fmt::format("until {}\n", nameOf(stop));
    std::string results = program.training ? trainingText(*program.training) : "";
    results += program.loop ? loopText(*program.loop) : "";
    for (const Query& query : program.queries)
      results += queryText(query);
    for (const Output& output : program.outputs)
      results += fmt::format("{} = {}\n", fileText(output.file), nameOf(output.tensor));

    std::map<TensorId, std::string> declarations;
    while (!pending.empty()) {
      const TensorId tensor = pending.back();
      pending.pop_back();
      declarations[tensor] = declaration(tensor);
    }
    std::string text =
        program.precision == 64 ? "explicit\n" : fmt::format("explicit\nprecision {}\n", program.precision);
    for (const auto& entry : declarations)
      text += entry.second;
    for (const std::string* section : {&equations, &results})
      text += section->empty() ? "" : "\n" + *section;
    return text;
  }

private:
  const std::string& nameOf(TensorId tensor) {
    if (used.insert(tensor).second)
      pending.push_back(tensor);
    return names[static_cast<size_t>(tensor)];
  }

  ExprPrinter printer() {
    return {program, [this](TensorId tensor) { return nameOf(tensor); }, taken};
  }

  std::string declaration(TensorId id) {
    const Tensor& tensor = program[id];
    const auto* elements = std::get_if<Elements>(&tensor.source);
    std::string text = "declare ";
    text += tensor.isLearned ? "learned " : "";
    text += tensor.isTemporary ? "temporary " : "";
    text += elements != nullptr ? "listed " : "";
    text += tensor.combine == Reducer::Sum ? "" : fmt::format("{} ", reducerNames[tensor.combine]);
    std::vector<std::string> axes;
    for (const Axis& axis : tensor.axes) {
      axes.emplace_back(axis.type == Type::Integer ? "int" : "symbol");
      if (axis.within && axis.within != id)
        axes.back() += ": " + nameOf(*axis.within);
    }
    text += nameOf(id);
    if (tensor.isRelation || !axes.empty())
      text +=
          fmt::format("{}{}{}", tensor.isRelation ? '(' : '[', fmt::join(axes, ", "), tensor.isRelation ? ')' : ']');
    if (const Interval* interval = tensor.interval())
      text += fmt::format(" = range({})", printer().list({interval->begin, interval->end}));
    if (const auto* input = std::get_if<Input>(&tensor.source))
      text += " = " + fileText(input->file);
    if (const auto* literal = std::get_if<Literal>(&tensor.source))
      text += " = " + arrayText(tensor, *literal);
    if (const Primitive* primitive = tensor.primitive())
      text += " = " + primitiveText(*primitive);
    text += "\n";
    for (size_t row = 0; elements != nullptr && row < elements->rows.size(); ++row) {
      text += printer().access(id, elements->rows[row]);
      text += tensor.isRelation ? "\n" : fmt::format(" = {}\n", printer()(real(elements->values[row])));
    }
    return text;
  }

  std::string primitiveText(const Primitive& primitive) {
    std::vector<std::string> arguments;
    for (const TensorId operand : primitive.operands)
      arguments.push_back(nameOf(operand));
    addNamed(arguments, "steps", primitive.steps);
    if (primitive.hasPaperConstants)
      arguments.emplace_back("constants = paper");
    return fmt::format("{}({})", operatorNames[primitive.kind], fmt::join(arguments, ", "));
  }

  std::string arrayText(const Tensor& tensor, const Literal& literal) {
    std::vector<std::string> items;
    for (const double value : literal.values)
      items.push_back(printer()(real(value)));
    for (auto axis = tensor.axes.rbegin(); axis != tensor.axes.rend(); ++axis) {
      const auto length = static_cast<std::ptrdiff_t>(program[*axis->within].interval()->end->integer);
      std::vector<std::string> lists;
      for (auto first = items.begin(); first != items.end(); first += length)
        lists.push_back(fmt::format("[{}]", fmt::join(first, first + length, ", ")));
      items = std::move(lists);
    }
    return items.front();
  }

  std::string checkText(const Check& check) {
    ExprPrinter print = printer();
    Exprs arguments{symbol(check.message)};
    arguments.insert(arguments.end(), check.arguments.begin(), check.arguments.end());
    const std::string head = print.list(arguments);
    return fmt::format("check {}({}) :- {}\n", nameOf(check.subject), head, print.conditions(check.violation));
  }

  std::string queryText(const Query& query) {
    const Tensor& tensor = program[query.tensor];
    const std::string asked = printer().access(query.tensor, query.indices);
    if (query.name == nameOf(query.tensor) && query.asFacts == tensor.isRelation &&
        query.absentIsZero == (!tensor.isRelation && tensor.combine == Reducer::Sum))
      return asked + "?\n";
    return fmt::format("print {} with name = {}, facts = {}, zero = {}\n", asked, ir::quoted(query.name), query.asFacts,
                       query.absentIsZero);
  }

  void addNamed(std::vector<std::string>& options, std::string_view name, std::optional<TensorId> tensor) {
    if (tensor)
      options.push_back(fmt::format("{} = {}", name, nameOf(*tensor)));
  }

  std::string trainingText(const Training& training) {
    std::vector<std::string> options;
    for (const auto& [name, value] : training.options) {
      const std::string indices = name == "batch" ? fmt::format("[{}]", fmt::join(training.batchIndices, ", ")) : "";
      options.push_back(fmt::format("{}{} = {}", name, indices, printer()(value)));
    }
    addNamed(options, "counter", training.counter);
    addNamed(options, "best", training.best);
    return fmt::format("{} {} with {}({})\n", training.maximize ? "maximize" : "minimize", nameOf(training.loss),
                       optimiserNames[training.optimiser], fmt::join(options, ", "));
  }

  std::string loopText(const TrainingLoop& loop) {
    std::vector<std::string> options{"name = " + ir::quoted(loop.lossName)};
    addNamed(options, "counter", loop.counter);
    addNamed(options, "epochs", loop.epochs);
    addNamed(options, "steps", loop.steps);
    addNamed(options, "best", loop.best);
    if (loop.batching) {
      addNamed(options, "examples", loop.batching->examples);
      addNamed(options, "size", loop.batching->size);
      addNamed(options, "batch", loop.batching->batch);
    }
    for (const TrainingLoop::Update& update : loop.updates)
      addNamed(options, fmt::format("\n    {}[{}]", update.isParameter ? "parameter" : "state", nameOf(update.state)),
               update.next);
    std::string text = fmt::format("train {} with", nameOf(loop.loss));
    for (const std::string& option : options)
      text += fmt::format("{}{}{}", &option == options.data() ? "" : ",", option.starts_with('\n') ? "" : " ", option);
    return text + "\n";
  }

  const Program& program;
  std::vector<std::string> names;
  std::set<std::string> taken;
  std::set<TensorId> used;
  std::vector<TensorId> pending;
};

ExprPrinter printerOfParts(const Program& program) {
  static const std::set<std::string> none;
  return {program, [&program](TensorId tensor) { return program[tensor].name; }, none};
}

} // namespace

std::string print(const Program& program) {
  return ProgramPrinter(program).run();
}

std::string print(const Program& program, const Equation& equation) {
  return printerOfParts(program).equation(equation);
}

std::string print(const Program& program, const Expr& expr) {
  return printerOfParts(program)(expr);
}

} // namespace tl::ir
