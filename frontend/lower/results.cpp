// Queries and output files.
#include "frontend/file_specs.h"
#include "frontend/lower/expressions.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;
using ast::Kind;
using files::Format;

/// Those that the user wrote here, or else on the left of a definition.
std::string indexNameOf(const Analysis& analysis, const ast::Expr& written, size_t axis) {
  const auto isNamed = [&](const ast::Expr& access) {
    return access[axis].is(Kind::Index) && access[axis].isLowerCase;
  };
  if (!isNamed(written))
    for (const size_t position : analysis[written.tensor].definitions)
      if (const ast::Expr& head = analysis.statements[position].head; std::ranges::all_of(
              head.operands, [&](const ast::Expr& place) { return place.is(Kind::Index) && place.isLowerCase; }))
        return head[axis].text;
  return written[axis].text;
}

void checkFormat(files::FileSpec& file, const ast::Statement& statement, const Tensor& tensor) {
  const Span span = statement.body.span;
  const bool isText = tensor.isRelation && tensor.rank() == 2 && tensor.axes[0].type == Type::Integer &&
                      tensor.axes[1].type == Type::Symbol;
  if (file.format == Format::Words && !isText && statement.body.is(Kind::String))
    file.format = Format::Rows;
  if ((file.format == Format::Words || file.format == Format::Chars) && !isText)
    throw Error(span, "a text is a relation between positions and tokens, but '{}' is not", tensor.name);
  checkRank(file.format, tensor.name, tensor.rank(), span);
}

} // namespace

std::vector<std::string> indexNamesAt(const Analysis& analysis, const Location& location) {
  const Span place = analysis.spanAt(location);
  const auto statement = std::ranges::find_if(analysis.statements, [&](const ast::Statement& candidate) {
    return candidate.span.file == place.file && candidate.span.begin == place.begin;
  });
  std::vector<std::string> names;
  if (statement != analysis.statements.end() && statement->kind == ast::Statement::Kind::Query)
    while (names.size() < statement->head.operands.size())
      names.push_back(indexNameOf(analysis, statement->head, names.size()));
  return names;
}

void lowerQuery(Draft& draft, const ast::Statement& statement) {
  TensorId tensor = statement.head.tensor;
  const TensorInfo& info = draft.analysis[tensor];
  const size_t rangesBefore = draft.declared.size();
  const ExpressionLowering lowering(draft, statement, tensor);
  lowering.checkDotsAreUsed();
  Exprs positions = lowering.left();
  const auto isSimple = [](const Expr& position) { return position->operands.empty() && !position.is(Op::Extern); };
  if (!std::ranges::all_of(positions, isSimple) || draft.declared.size() > rangesBefore) {
    const TensorId chosen = draft.addTemporary(tensor, info.isRelation, positions, draft.program[tensor].combine);
    draft.add(chosen, positions, draft.program.access(tensor, positions),
              {.statement = draft.originOf(statement).statement, .span = statement.span});
    const Exprs all = draft.program.freshIndices(chosen);
    for (size_t axis = 0; axis < positions.size(); ++axis)
      positions[axis] = isSimple(positions[axis]) ? positions[axis] : all[axis];
    tensor = chosen;
  }
  draft.program.queries.push_back({tensor, std::move(positions), info.name, info.isRelation,
                                   !info.isRelation && info.projection == Projection::Sum,
                                   draft.analysis.locate(statement.span)});
}

void lowerOutput(Draft& draft, const ast::Statement& statement) {
  const ast::Expr& written = statement.head;
  const size_t rangesBefore = draft.declared.size();
  if (!arePlainIndices(ExpressionLowering(draft, statement, written.tensor).left()) ||
      draft.declared.size() > rangesBefore)
    throw Error(written.span, "a file takes a whole tensor").help("give this part a tensor of its own, and write that");
  files::FileSpec file = fileSpecOf(statement.body);
  if (file.path.empty())
    throw Error(statement.body.span, "an output needs a file")
        .help("a query, {}?, gives it to the caller", written.text);
  checkFormat(file, statement, draft.program[written.tensor]);
  if (file.tensorName.empty())
    file.tensorName = written.text;
  for (size_t axis = file.indexNames.size(); axis < written.operands.size(); ++axis)
    file.indexNames.push_back(indexNameOf(draft.analysis, written, axis));
  for (const Output& other : draft.program.outputs) {
    const bool canShare = file.format == Format::Safetensors && other.file.format == Format::Safetensors &&
                          other.file.tensorName != file.tensorName;
    if (other.file.path == file.path && !canShare)
      throw Error(written.span, "'{}' is written twice", file.path)
          .help("only a .safetensors file holds several tensors, each once")
          .note(draft.analysis.spanAt(other.location), "it is also written here");
  }
  draft.program.outputs.push_back({written.tensor, std::move(file), draft.analysis.locate(statement.span)});
}

} // namespace tl::frontend
