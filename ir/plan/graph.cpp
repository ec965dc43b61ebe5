#include "ir/plan/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace tl::plan {
namespace {

/// Graphviz reads escapes and HTML's entities in a label, and refuses a very long string.
std::string label(const std::string& text) {
  constexpr size_t widest = 120;
  std::vector<std::string> parts;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string part;
    for (const char byte : line) {
      if (part.size() >= widest && (byte & 0xC0) != 0x80) {
        part += "...";
        break;
      }
      if (byte == '"' || byte == '\\')
        part += '\\';
      part += byte;
      if (byte == '&')
        part += "amp;";
    }
    parts.push_back(fmt::format("\"{}\\l\"", part));
  }
  return fmt::format("label={}", fmt::join(parts, " + "));
}

class Graph {
public:
  explicit Graph(const Plan& plan) : plan(plan) {}

  std::string run() {
    text = "digraph plan {\ngraph [fontname=monospace, labeljust=l, style=rounded]\n"
           "node [fontname=monospace, fontsize=10, shape=box]\nedge [fontname=monospace, fontsize=10]\n";
    for (const runtime::Source& source : plan.manifest.sources)
      for (const uint32_t tensor : {source.relation, source.values})
        if (tensor != runtime::none && !source.file.path.empty())
          drawFile(source.file.path, drawTensor(TensorId(tensor)), true);
    draw(plan.statements);
    for (const runtime::Sink& sink : plan.manifest.sinks)
      if (sink.kind == runtime::Sink::Kind::ArrayFile || !sink.ranges.empty())
        drawFile(sink.file.path, drawTensor(TensorId(sink.tensor)), false);
    // An edge inside a frame would pull its ends into the frame.
    return text + edges + "}\n";
  }

private:
  void connect(const std::string& from, const std::string& to) { edges += fmt::format("{} -> {}\n", from, to); }

  /// What no kernel shows.
  void relate(TensorId from, TensorId to, std::string_view how) {
    const std::string start = drawTensor(from);
    edges += fmt::format("{} -> {} [style=dashed, label={}]\n", start, drawTensor(to), how);
  }

  std::string drawTensor(TensorId tensor) {
    std::string node = fmt::format("t{}", uint32_t(tensor));
    if (drawn.insert(tensor).second)
      text += fmt::format("{} [{}, style=\"rounded,filled\", fillcolor={}]\n", node, label(plan.program[tensor].name),
                          plan.program[tensor].isRelation ? "palegreen" : "lightblue");
    return node;
  }

  void drawFile(const std::string& name, const std::string& other, bool isRead) {
    const std::string node = fmt::format("f{}", fileCount++);
    text += fmt::format("{} [{}, shape=note]\n", node, label(name));
    connect(isRead ? node : other, isRead ? other : node);
  }

  void drawKernel(uint32_t number) {
    const Kernel& kernel = plan.kernels[number];
    const std::string node = fmt::format("k{}", number);
    text += fmt::format("{} [{}]\n", node, label(print(plan, kernel)));
    std::set<TensorId> read;
    const auto collect = [&](const Expr& expr) {
      if (expr.is(Op::Access) && plan.program[expr->tensor].interval() == nullptr)
        read.insert(expr->tensor);
    };
    for (const Nest& nest : kernel.nests)
      visit(nest, 0, collect);
    visit(kernel.source, collect);
    for (const Assignment& follower : kernel.followers)
      visit(follower.value, collect);
    for (const TensorId tensor : read)
      connect(drawTensor(tensor), node);
    if (kernel.action == Kernel::Action::Improve && isAtom(kernel.fresh))
      connect(node, drawTensor(kernel.fresh->tensor));
    using Action = Kernel::Action;
    if (kernel.action == Action::Emit && plan.manifest.sinks[kernel.number].kind != runtime::Sink::Kind::Ranking) {
      const runtime::Sink& sink = plan.manifest.sinks[kernel.number];
      drawFile(sink.kind == runtime::Sink::Kind::Query ? sink.queryText + "?" : sink.file.path, node, false);
    } else if (kernel.action != Action::Fault && kernel.action != Action::Decide) {
      connect(node, drawTensor(kernel.followers.empty() ? kernel.tensor : kernel.target->tensor));
    }
    for (const Assignment& follower : kernel.followers)
      connect(node, drawTensor(follower.target->tensor));
  }

  void draw(const Statements& statements) {
    for (const Statement& statement : statements) {
      if (statement.kind == Statement::Kind::Run)
        drawKernel(statement.number);
      if (statement.kind == Statement::Kind::Primitive)
        for (const Expr& operand : statement.exprs)
          relate(operand->tensor, statement.tensor, "runtime");
      if (statement.kind == Statement::Kind::Allocate)
        for (const Mode& mode : plan.layouts.at(statement.tensor).modes)
          if (plan.program[mode.relation].interval() == nullptr)
            relate(mode.relation, statement.tensor, "rows");
      if (statement.kind == Statement::Kind::Settle || statement.kind == Statement::Kind::CloseByKey)
        for (size_t at = 0; at < statement.partners.size(); ++at)
          relate(statement.partners[at], statement.tensors.at(at), "copied");
      if (statement.kind == Statement::Kind::Train)
        for (const TrainingLoop::Update& update : plan.program.loop->updates)
          if (plan.layouts.contains(update.next))
            relate(update.next, update.state, "next");
      if (statement.body.empty())
        continue;
      text += fmt::format("subgraph cluster{} {{\n{}\n", frameCount++, label(printHeading(plan, statement)));
      draw(statement.body);
      if (statement.kind == Statement::Kind::Steps && statement.number != runtime::none)
        drawKernel(statement.number);
      draw(statement.scoring);
      text += "}\n";
    }
  }

  const Plan& plan;
  std::string text, edges;
  std::set<TensorId> drawn;
  size_t fileCount = 0, frameCount = 0;
};

} // namespace

std::string printGraph(const Plan& plan) {
  return Graph(plan).run();
}

} // namespace tl::plan
