// Facts, elements, arrays and input files.
#include "frontend/file_specs.h"
#include "frontend/lower/expressions.h"

#include <algorithm>
#include <unordered_map>

namespace tl::frontend {
namespace {

using namespace ir;
using ast::Kind;
using ast::Statement;
using files::Format;
using Form = Statement::Kind;

Error secondValue(const Statement& statement, const Statement& earlier) {
  return Error(statement.head.span, "this element of '{}' is given a second value", statement.head.text)
      .help("remove one of them, or write their sum")
      .note(earlier.head.span, "the first is here");
}

struct RowHash {
  size_t operator()(const Exprs& row) const {
    size_t hash = 0;
    for (const Expr& position : row)
      hash = hash * 31 + position->hash;
    return hash;
  }
};

Elements elementsOf(Draft& draft, const std::vector<const Statement*>& statements) {
  Elements elements;
  std::unordered_map<Exprs, const Statement*, RowHash> seen(statements.size());
  for (const Statement* statement : statements) {
    Exprs row;
    for (const ast::Expr& position : statement->head.operands)
      row.push_back(position.is(Kind::Symbol) ? symbol(position.text)
                                              : integer(*constantIn(draft.analysis, position, true)->integer));
    const auto [entry, isNew] = seen.emplace(row, statement);
    if (isNew)
      elements.rows.push_back(std::move(row));
    if (isNew && statement->kind == Form::Element)
      elements.values.push_back(*ast::literalIn(statement->body));
    else if (statement->kind == Form::Element)
      draft.analysis.report(secondValue(*statement, *entry->second));
  }
  return elements;
}

/// `firsts` holds the first list at each depth, which sets the length there.
void flatten(const ast::Expr& item, size_t depth, const std::vector<const ast::Expr*>& firsts, Literal& literal) {
  if (depth == firsts.size()) {
    const std::optional<double> value = ast::literalIn(item);
    if (!value)
      throw Error(item.span, "expected a number").help("an array holds literal numbers, all nested to one depth");
    return literal.values.push_back(*value);
  }
  if (!item.is(Kind::List) || item.operands.size() != firsts[depth]->operands.size())
    throw Error(item.span, "expected a list of {}", counted(firsts[depth]->operands.size(), "element", "elements"))
        .note(firsts[depth]->span, "this one sets the length");
  for (const ast::Expr& part : item.operands)
    flatten(part, depth + 1, firsts, literal);
}

void setArray(Draft& draft, const Statement& statement, Tensor& tensor) {
  std::vector<const ast::Expr*> firsts;
  for (const ast::Expr* list = &statement.body; list->is(Kind::List); list = list->operands.data()) {
    if (list->operands.empty())
      throw Error(list->span, "an array cannot be empty");
    firsts.push_back(list);
  }
  if (firsts.size() != tensor.rank())
    throw Error(statement.body.span, "this array has {}, but '{}' has {}", counted(firsts.size(), "axis", "axes"),
                statement.head.text, tensor.rank());
  Literal literal;
  flatten(statement.body, 0, firsts, literal);
  tensor.source = std::move(literal);
  for (size_t axis = 0; axis < tensor.rank(); ++axis)
    tensor.axes[axis].within = draft.program.interval(integer(0), integer(int64_t(firsts[axis]->operands.size())));
}

void setInput(const Statement& statement, Tensor& tensor) {
  files::FileSpec file = fileSpecOf(statement.body);
  const Span span = statement.body.span;
  const std::string& name = statement.head.text;
  if (file.format == Format::RowsOrGrid && (tensor.isRelation || tensor.rank() > 2))
    file.format = Format::Rows;
  if (statement.isOneOfSeveral && file.format != Format::Safetensors && !file.path.empty())
    throw Error(span, "only a .safetensors file holds several tensors").help("give each tensor a file of its own");
  if (tensor.isRelation && files::holdsArray(file.format) && file.path.empty())
    throw Error(span, "an array holds reals, but '{}' is a relation", name).help("write rows()");
  if (tensor.isRelation && files::holdsArray(file.format))
    throw Error(span, "this file holds an array of reals, but '{}' is a relation", name)
        .help("read it into a real tensor, and compare that in a rule");
  if ((file.format == Format::Words || file.format == Format::Chars) && (!tensor.isRelation || tensor.rank() != 2))
    throw Error(span, "a text is a relation between positions and tokens, but '{}' is not", name)
        .help(R"(write {}(p, t) for a text, or rows("{}") or grid("{}") for a table)", name, file.path, file.path);
  checkRank(file.format, name, tensor.rank(), span);
  if (statement.head.operands.empty() && file.format == Format::Rows && !statement.head.isRound)
    throw Error(statement.head.span, "the columns of '{}' are not known", name)
        .help("name its indices: {0}(x, y) for a relation, or {0}[x, y] for reals", name);
  if (file.tensorName.empty())
    file.tensorName = name;
  for (size_t axis = file.indexNames.size(); axis < tensor.rank(); ++axis)
    file.indexNames.push_back(statement.head[axis].text);
  tensor.source = Input{std::move(file)};
}

} // namespace

/// The tensor holds its data itself if that is all it has. Otherwise `parts` gets an access to each source.
void lowerData(Draft& draft, TensorId tensor, std::vector<Expr>& parts) {
  std::vector<const Statement*> singles;
  std::vector<const Statement*> wholes;
  const Statement* literalScalar = nullptr;
  const TensorInfo& info = draft.analysis[tensor];
  for (const size_t position : info.definitions) {
    const Statement& statement = draft.analysis.statements[position];
    if (statement.kind == Form::Fact || statement.kind == Form::Element)
      singles.push_back(&statement);
    else if (statement.kind == Form::Array || statement.kind == Form::Read)
      wholes.push_back(&statement);
    else if (info.rank == 0 && statement.word.empty() && ast::literalIn(statement.body))
      if (const Statement* earlier = std::exchange(literalScalar, &statement))
        throw secondValue(statement, *earlier);
  }
  const bool isSoleSource =
      !info.isLearned && (singles.size() == info.definitions.size() || info.definitions.size() == 1);
  const auto holder = [&] {
    if (isSoleSource)
      return tensor;
    const TensorId part = draft.addPart(tensor);
    parts.push_back(draft.program.access(part, draft.program.freshIndices(part)));
    return part;
  };
  if (!singles.empty())
    draft.program[holder()].source = elementsOf(draft, singles);
  const Statement* literalArray = nullptr;
  for (const Statement* statement : wholes) {
    const ExpressionLowering lowering(draft, *statement, tensor);
    lowering.checkDotsAreUsed();
    if (!arePlainIndices(lowering.left()))
      throw Error(statement->head.span,
                  "an array or a file fills a whole tensor, so each axis needs an index of its own")
          .help("give the data a tensor of its own, and copy from that");
    const TensorId held = holder();
    for (size_t axis = 0; axis < lowering.left().size(); ++axis)
      draft.ties.push_back({lowering.left()[axis]->index(), {held, axis}});
    if (statement->kind == Form::Read) {
      setInput(*statement, draft.program[held]);
      continue;
    }
    if (const Statement* earlier = singles.empty() ? std::exchange(literalArray, statement) : singles.front())
      throw secondValue(*std::max(statement, earlier), *std::min(statement, earlier));
    setArray(draft, *statement, draft.program[held]);
  }
}

} // namespace tl::frontend
