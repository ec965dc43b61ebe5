// Says of each name whether it is an index, a symbol, a tensor or a function. Indices on the left and those of
// explicit reductions get their variables here; the rest get theirs where their sums are placed.
#include "frontend/analysis.h"
#include "frontend/builtins.h"
#include "frontend/file_specs.h"
#include "frontend/habits.h"
#include "frontend/horn_calls.h"
#include "frontend/patterns.h"
#include "frontend/whole_tensors.h"
#include "runtime/files/composed.h"

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Kind;
using ast::Statement;
using Form = Statement::Kind;

bool looksLikeIndex(const Expr& expr) {
  return expr.is(Kind::Name) && (expr.isLowerCase || expr.text == "_");
}

bool isElement(const Analysis& analysis, const Statement& statement) {
  const auto isConstant = [&](const Expr& position) {
    if (position.is(Kind::Name) && !looksLikeIndex(position) && !analysis.findScalar(position.text))
      return true;
    const std::optional<Constant> constant = constantIn(analysis, position, true);
    return position.is(Kind::String) || (constant && constant->isExact);
  };
  const Expr& head = statement.head;
  return statement.kind == Form::Equation && !statement.isLearned && statement.word.empty() && head.is(Kind::Apply) &&
         !head.isRound && ast::literalIn(statement.body) && std::ranges::all_of(head.operands, isConstant);
}

/// Only now is a string known not to name a file, whose spelling must stay.
void makeSymbol(Expr& expr) {
  expr.kind = Kind::Symbol;
  expr.text = files::composed(expr.text);
}

class Resolver {
public:
  Resolver(Analysis& analysis, const std::set<std::string>& knownSymbols, Statement& statement)
      : analysis(analysis), knownSymbols(knownSymbols), statement(statement) {}

  void run() {
    if (statement.kind == Form::Fact)
      return resolveFact();
    if (statement.kind == Form::Minimize)
      return resolveTraining();
    if (statement.kind == Form::Include || statement.kind == Form::Precision || statement.kind == Form::Extern)
      return;
    collectIndexNames(statement.head, false);
    if (statement.kind != Form::Until)
      resolveHead();
    if (statement.kind == Form::Equation && isHornCall(analysis, statement.body))
      return resolveHornCall(analysis, statement, [&](Expr& number) { withoutIndices(number, &Resolver::scalar); });
    if (statement.kind == Form::Equation || statement.kind == Form::Rule || statement.kind == Form::Until) {
      collectIndexNames(statement.body, false);
      value(statement.body);
    }
    if (statement.kind == Form::Array)
      ast::visit(statement.body, [](Expr& item) { resolveSpecialNumber(item); });
    expandWholeTensors(analysis, statement);
  }

private:
  void resolveHead() {
    Expr& head = statement.head;
    if (!head.is(Kind::Name) && !head.is(Kind::Apply))
      throw Error(head.span, "a file takes a tensor, not an expression").help("give the expression a name first");
    if (!analysis.find(head.text))
      throw undefined(head);
    isOnLeft = true;
    access(head);
    isOnLeft = false;
  }

  void resolveFact() {
    Expr& head = statement.head;
    head.kind = Kind::Access;
    head.tensor = *analysis.find(head.text);
    for (Expr& position : head.operands) {
      if (position.is(Kind::Name) && analysis.findScalar(position.text))
        throw Error(position.span, "'{}' is a symbol in a fact, but it is also a scalar", position.text)
            .help(R"(write "{0}" for the symbol, or {1}(...) = 1 for the scalar's value)", position.text, head.text)
            .note(analysis[*analysis.find(position.text)].span, "the scalar is defined here");
      const bool isName = position.is(Kind::Name) && position.operands.empty() && position.text != "_" &&
                          !position.isDotted && !position.isStarred;
      if (isName || position.is(Kind::String))
        makeSymbol(position);
      else if (const auto constant = constantIn(analysis, position, true); !constant || !constant->isExact)
        throw Error(position.span, "a fact holds only symbols and integers of 64 bits")
            .help("put a real in a tensor, as T[a] = 0.5; fill a range with an equation, as {}(n: 10) = 1", head.text);
    }
  }

  void resolveTraining() {
    resolveHead();
    for (Expr& optimiser : statement.options)
      for (Expr& option : optimiser.operands)
        if (option.is(Kind::Option)) {
          value(option[1]);
          ast::visit(option[1], [&](const Expr& part) {
            if (part.is(Kind::Symbol) || part.is(Kind::Reduction) || part.isCall("cat") || part.isCall("match") ||
                (part.is(Kind::Access) && analysis[part.tensor].rank > 0))
              throw Error(part.span, "an option is made of numbers and scalars").help("give this a scalar of its own");
          });
        }
  }

  /// A bare name is an index only if it also stands where nothing else could.
  void collectIndexNames(const Expr& expr, bool isPosition) {
    if (isPosition && looksLikeIndex(expr))
      indexNames.insert(expr.text);
    if (expr.is(Kind::Name))
      return;
    for (const Expr& operand : expr.operands) {
      const bool getsValue = expr.is(Kind::Compare) && (expr.text == "=" || expr.text == "==") &&
                             looksLikeIndex(operand) && !analysis.find(operand.text) && !specialNumber(operand.text);
      const bool isAccess = expr.is(Kind::Apply) && analysis.find(expr.text);
      collectIndexNames(operand, isPosition || getsValue || isAccess || expr.is(Kind::List));
    }
  }

  Error undefined(const Expr& use) const {
    std::vector<std::string> others = use.isRound ? builtinNames() : std::vector<std::string>();
    if (use.is(Kind::Name))
      others.assign(indexNames.begin(), indexNames.end());
    Error error = analysis.notDefined(use, std::move(others));
    if (use.isRound && (use.text == "sum" || use.text == "avg" || use.text == "prod" || use.text == "logsumexp"))
      return std::move(error).help("name the index to reduce: {}[i](...)", use.text);
    if (const std::string_view advice = adviceOnName(use.text); !advice.empty())
      return std::move(error).help("{}", advice);
    if (arityOf(use.text))
      return std::move(error).help("call the function with round brackets and no space: {}(...)", use.text);
    return error;
  }

  static bool resolveSpecialNumber(Expr& name) {
    const std::optional<double> number = name.is(Kind::Name) ? specialNumber(name.text) : std::nullopt;
    if (number) {
      name.kind = Kind::Real;
      name.real = *number;
    }
    return number.has_value();
  }

  void value(Expr& expr, bool mayBeSymbol = false) {
    if ((expr.isDotted || expr.isStarred || (expr.is(Kind::Name) && !expr.operands.empty())))
      throw Error(expr.span, "a dot, a star or a range belongs on an index of a tensor");
    switch (expr.kind) {
    case Kind::Name: return bareName(expr, mayBeSymbol);
    case Kind::Apply: return analysis.find(expr.text) ? access(expr) : call(expr);
    case Kind::Reduction: return reduction(expr);
    case Kind::String:
      if (!mayBeSymbol)
        throw Error(expr.span, "a symbol is not a number")
            .help("a file must be the whole right side of its equation, and a symbol may only be compared");
      makeSymbol(expr);
      return;
    case Kind::Not: {
      Expr* outer = std::exchange(negation, &expr);
      value(expr[0]);
      negation = outer;
      return;
    }
    case Kind::List:
    case Kind::Slice:
    case Kind::Option: throw Error(expr.span, "expected a number here");
    default:
      for (Expr& operand : expr.operands)
        value(operand, expr.is(Kind::Compare));
    }
  }

  void bareName(Expr& name, bool mayBeSymbol) {
    const std::optional<TensorId> tensor = analysis.find(name.text);
    if (indexNames.contains(name.text) && !isInRange) {
      if (analysis.findScalar(name.text))
        throw Error(name.span, "'{}' is both an index of this statement and a scalar", name.text)
            .help("rename one of them")
            .note(analysis[*tensor].span, "the scalar is defined here");
      return index(name);
    }
    if (!tensor && indexNames.contains(name.text))
      throw Error(name.span, "a range or a slice has constant bounds, but '{}' is no scalar", name.text)
          .help("an index that stands alone takes a length, as in i: 10; shift it as X[i + k], or mask it as (i >= 1)")
          .lacking(Error::Lack::OtherStatement);
    if (tensor &&
        !(mayBeSymbol && analysis[*tensor].rank > 0 && !indexNames.empty() && knownSymbols.contains(name.text)))
      return access(name);
    if (mayBeSymbol && !name.isLowerCase && knownSymbols.contains(name.text))
      name.kind = Kind::Symbol;
    else if (mayBeSymbol && knownSymbols.contains(name.text))
      throw undefined(name).help(R"(write "{}" for the symbol)", name.text);
    else if (!resolveSpecialNumber(name))
      throw undefined(name);
  }

  void access(Expr& use) {
    use.tensor = *analysis.find(use.text);
    const TensorInfo& tensor = analysis[use.tensor];
    if (use.is(Kind::Apply) && use.isRound && !tensor.isRelation)
      throw Error(use.span, "'{}' is a real tensor, not a relation{}", use.text,
                  arityOf(canonicalName(use.text)) ? ", and it hides the function of that name" : "")
          .help("write {0}[...]; to multiply by a bracket, leave a space after '{0}'", use.text)
          .note(tensor.span, "it is defined here");
    if (use.is(Kind::Apply) && use.operands.size() != tensor.rank)
      throw Error(use.span, "'{}' has {}, but is given {} here", use.text, counted(*tensor.rank, "axis", "axes"),
                  counted(use.operands.size(), "index", "indices"))
          .note(tensor.span, "it is defined here");
    use.kind = Kind::Access;
    for (size_t axis = 0; axis < use.operands.size(); ++axis) {
      Expr& place = use[axis];
      if (place.isDotted && &use != &statement.head)
        throw Error(place.span, "the dot belongs on the left side").help("it marks the index to normalise over");
      Expr& first = place.is(Kind::Sum) ? place[0] : place;
      if (first.isStarred && isOnLeft)
        virtualOnLeft.insert(first.text);
      if (first.isStarred && meansLastStep(first, tensor)) {
        first.kind = Kind::LastStep;
        first.tensor = use.tensor;
        first.integer = static_cast<int64_t>(axis);
      }
      if (!place.is(Kind::Slice))
        position(place);
      else
        for (Expr& bound : place.operands)
          withoutIndices(bound, &Resolver::position);
    }
  }

  bool meansLastStep(const Expr& index, const TensorInfo& read) const {
    if (statement.kind == Form::Query)
      return true;
    if (statement.kind == Form::Until || virtualOnLeft.contains(index.text))
      return false;
    const TensorInfo& target = analysis[statement.head.tensor];
    const bool isInside = target.feedsUntil || (target.cycle && (!read.cycle || read.cycle == target.cycle));
    return !isInside || !scope.contains(index.text);
  }

  void withoutIndices(Expr& expr, void (Resolver::*resolve)(Expr&)) {
    const bool wasInRange = std::exchange(isInRange, true);
    (this->*resolve)(expr);
    isInRange = wasInRange;
  }

  void scalar(Expr& expr) { value(expr); }

  void position(Expr& expr) {
    switch (expr.kind) {
    case Kind::Missing:
    case Kind::Integer:
    case Kind::LastStep: return;
    case Kind::Real: throw Error(expr.span, "an index must be an integer of at most 64 bits");
    case Kind::String: return makeSymbol(expr);
    case Kind::Name:
      if (isInRange)
        return bareName(expr, false);
      if (looksLikeIndex(expr))
        return index(expr);
      return analysis.findScalar(expr.text) ? access(expr) : bareSymbol(expr);
    case Kind::Sum:
    case Kind::Product:
    case Kind::Negate:
      for (Expr& operand : expr.operands) {
        if (operand.is(Kind::Name) && !looksLikeIndex(operand) && !analysis.find(operand.text))
          throw undefined(operand);
        position(operand);
      }
      return;
    default: value(expr);
    }
  }

  void bareSymbol(Expr& name) {
    name.kind = Kind::Symbol;
    if (isOnLeft || knownSymbols.contains(name.text))
      return;
    if (analysis.find(name.text))
      throw Error(name.span, "'{}' is a tensor, so as an index it needs indices of its own", name.text)
          .help(R"(write {0}[...] to look an index up, or "{0}" for a symbol)", name.text);
    std::string lowered = name.text;
    lowered.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(lowered.front())));
    Error error = Error(name.span, "'{}' would be a symbol, but no fact or element has it", name.text)
                      .help(R"(an index starts in lower case: write {} for an index, or "{}" for a symbol)",
                            lowered == name.text ? "x" : lowered, name.text)
                      .lacking(Error::Lack::OtherStatement);
    if (name.text.size() < 3)
      throw error;
    throw std::move(error).suggest(name.text, {knownSymbols.begin(), knownSymbols.end()});
  }

  void index(Expr& name) {
    if (isInRange)
      throw Error(name.span, "a range cannot depend on an index");
    name.kind = Kind::Index;
    if (isOnLeft && (name.text == "_" || !scope.contains(name.text)))
      scope[name.text] = analysis.addVariable(name.text, name.span, true);
    if (const auto known = scope.find(name.text); known != scope.end() && (name.text != "_" || isOnLeft))
      name.variable = known->second;
    else if (name.text == "_" && negation != nullptr)
      name.variable = negation->summed.emplace_back(analysis.addVariable(name.text, name.span, false));
    resolveRange(name);
  }

  void resolveRange(Expr& index) {
    if (index.operands.empty() || (index[0].is(Kind::Name) && (index[0].text == "int" || index[0].text == "symbol")))
      return;
    withoutIndices(index[0], &Resolver::position);
  }

  void call(Expr& use) {
    if (use.text == "not" && use.isRound && use.operands.size() == 1) {
      use.kind = Kind::Not;
      return value(use);
    }
    const auto external = analysis.externs.find(use.text);
    const bool isExternal = external != analysis.externs.end();
    const auto arity = isExternal ? Arity{external->second, external->second} : arityOf(canonicalName(use.text));
    if (use.isRound && !arity && isHornOperator(use.text))
      throw Error(use.span, "'{}' must be the whole right side of an equation", use.text)
          .help("give it one of its own");
    if (namesFile(use))
      throw Error(use.span, "a file must be the whole right side of its equation").help("give it a name first");
    if (!use.isRound || !arity)
      throw undefined(use);
    if (use.operands.size() < arity->least || use.operands.size() > arity->most) {
      const size_t wanted = use.operands.size() < arity->least ? arity->least : arity->most;
      Error error(use.span, "'{}' takes {}, but is given {}", use.text, counted(wanted, "argument", "arguments"),
                  use.operands.size());
      if (use.text == "max" || use.text == "min")
        throw std::move(error).help("to reduce an index, write {}[i](...)", use.text);
      throw error;
    }
    use.kind = Kind::Call;
    use.isExternal = isExternal;
    use.text = isExternal ? use.text : canonicalName(use.text);
    if (use.isCall("size"))
      return measuredIndex(use[0]);
    if (use.isCall("match"))
      checkPattern(use[1]);
    for (Expr& operand : use.operands)
      value(operand, use.isCall("match") || use.isCall("cat"));
  }

  /// It stays a `Name`, since it is no use of the index.
  void measuredIndex(Expr& name) const {
    if (!name.is(Kind::Name) || !name.operands.empty() || !indexNames.contains(name.text))
      throw Error(name.span, "'size' takes an index of this statement").help("write it as X[d] / size(d)");
    if (const auto known = scope.find(name.text); known != scope.end())
      name.variable = known->second;
  }

  void reduction(Expr& use) {
    if (analysis.find(use.text) && use.operands.size() == 2) {
      use.kind = Kind::Product;
      use[0].kind = Kind::Apply;
      use[0].text = std::exchange(use.text, {});
      use[1].isBracketed = true;
      return value(use);
    }
    if (use.text == "exists")
      throw Error(use.span, "'exists' belongs to explicit programs")
          .help("a rule needs none: leave the index out of its head");
    const bool isSampled = use.text == "subsample";
    if (use.operands.size() != (isSampled ? 3 : 2) || (isSampled && use[0].operands.size() != 1))
      throw Error(use.span, "'{}' is written {}", use.text,
                  isSampled ? "subsample[j](expression, count)" : use.text + "[i, j](expression)");
    const std::map<std::string, ast::VariableId> outer = scope;
    for (Expr& bound : use[0].operands) {
      if (!bound.is(Kind::Name) || !bound.isLowerCase || bound.isDotted || bound.isStarred)
        throw Error(bound.span, "expected an index to reduce").help("an index starts in lower case");
      if (const auto known = scope.find(bound.text); known != scope.end())
        throw Error(bound.span, "'{}' is reduced here, but it already has a value", bound.text)
            .help("give this index another name, such as {}'", bound.text)
            .note(analysis.variables[known->second].span, "it gets its value here");
      bound.kind = Kind::Index;
      bound.variable = scope[bound.text] = analysis.addVariable(bound.text, bound.span, false);
      resolveRange(bound);
    }
    const bool wasOnLeft = std::exchange(isOnLeft, false);
    value(use[1]);
    isOnLeft = wasOnLeft;
    scope = outer;
    if (isSampled)
      withoutIndices(use[2], &Resolver::position);
  }

  Analysis& analysis;
  const std::set<std::string>& knownSymbols;
  Statement& statement;
  std::set<std::string> indexNames, virtualOnLeft;
  std::map<std::string, ast::VariableId> scope;
  /// The innermost one around what is being resolved.
  Expr* negation = nullptr;
  bool isOnLeft = false;
  bool isInRange = false;
};

} // namespace

void resolveNames(Analysis& analysis) {
  std::set<std::string> knownSymbols;
  for (Statement& statement : analysis.statements) {
    if (!statement.isBroken && isElement(analysis, statement))
      statement.kind = Form::Element;
    const bool isOneElement =
        statement.kind == Form::Equation && std::ranges::none_of(statement.head.operands, looksLikeIndex);
    if (statement.kind == Form::Fact || statement.kind == Form::Element || isOneElement)
      for (const Expr& position : statement.head.operands)
        if (position.is(Kind::Name) || position.is(Kind::String))
          knownSymbols.insert(files::composed(position.text));
  }
  analysis.forEachStatement([&](Statement& statement) { Resolver(analysis, knownSymbols, statement).run(); });
}

} // namespace tl::frontend
