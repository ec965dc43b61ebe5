#include "frontend/build_ast.h"

#include "frontend/characters.h"
#include "frontend/diagnostics.h"
#include "frontend/file_specs.h"
#include "frontend/size_limits.h"
#include "ir/equations/spelling.h"
#include "runtime/files/composed.h"

#include <charconv>

namespace tl::frontend {
namespace {

using ast::Expr;
using ast::Joint;
using ast::Kind;
using ast::Statement;
using Parser = grammar::TLParser;
using Tree = antlr4::tree::ParseTree;

/// The token's text, with the paper's primes and minus signs made plain, and accents joined to their letters.
std::string plainText(const antlr4::Token& token) {
  std::string text = token.getText();
  for (const auto& [fancy, plain] : {std::pair<std::string_view, const char*>{"′", "'"}, {"″", "''"}, {"−", "-"}})
    for (size_t at = 0; (at = text.find(fancy, at)) != std::string::npos;)
      text.replace(at, fancy.size(), plain);
  return files::composed(text);
}

const antlr4::Token* tokenOf(Tree* tree) {
  auto* terminal = dynamic_cast<antlr4::tree::TerminalNode*>(tree);
  return terminal == nullptr ? nullptr : terminal->getSymbol();
}

Error tooDeep(Span span) {
  return Error(span, "operations may be nested at most {} deep", limits::nesting)
      .help("give a part of this an equation of its own");
}

/// Divisions count, since each will hold all that comes before it.
void checkDepth(const Expr& expr, size_t depth) {
  depth += std::ranges::count_if(expr.operands, [](const Expr& operand) { return operand.joint >= Joint::Over; });
  if (depth > limits::nesting)
    throw tooDeep(expr.span);
  for (const Expr& operand : expr.operands)
    checkDepth(operand, depth + 1);
}

template <class... Operands>
Expr node(Kind kind, Span span, Operands&&... operands) {
  Expr expr{.kind = kind, .span = span};
  (expr.operands.push_back(std::forward<Operands>(operands)), ...);
  return expr;
}

class Builder {
public:
  explicit Builder(uint32_t file) : file(file) {}

  std::vector<Statement> statements(Parser::StatementContext& context) {
    using enum Statement::Kind;
    whole = spanOf(*static_cast<antlr4::ParserRuleContext*>(context.children.front()));
    if (auto* clause = context.clause())
      addClause(*clause);
    else if (auto* learn = context.learn())
      addLearned(*learn);
    else if (auto* include = context.include())
      add(Include, {}, leaf(*include->stop));
    else if (auto* precision = context.precision())
      add(Precision, {}, leaf(*precision->stop));
    else if (auto* external = context.external())
      add(Extern, atom(*external->atom()), {});
    else if (auto* until = context.until())
      add(Until, {}, conditions(*until->conditions()));
    else if (auto* check = context.check())
      add(Check, atom(*check->atom()), conditions(*check->conditions()));
    else if (auto* directive = context.directive())
      addDirective(*directive);
    else if (auto* declare = context.declare())
      addDeclaration(*declare);
    else
      for (auto* written : context.output()->atom())
        add(Write, atom(*written), leaf(*context.start));
    for (const Statement& statement : made) {
      checkDepth(statement.head, 0);
      checkDepth(statement.body, 0);
      for (const Expr& option : statement.options)
        checkDepth(option, 0);
    }
    return std::move(made);
  }

private:
  Statement& add(Statement::Kind kind, Expr head, Expr body) {
    return made.emplace_back(Statement{.kind = kind, .span = whole, .head = std::move(head), .body = std::move(body)});
  }

  void addDirective(Parser::DirectiveContext& context) {
    using enum Statement::Kind;
    const std::string word = context.word->getText();
    Statement& statement = add(word == "print" ? Print : word == "train" ? Train : Minimize, atom(*context.atom()), {});
    statement.word = statement.kind == Minimize ? word : "";
    statement.options = arguments(context.arguments());
  }

  void addDeclaration(Parser::DeclareContext& context) {
    Statement& statement = add(Statement::Kind::Declare, atom(*context.atom()), value(context.value()));
    for (auto* word : context.name())
      statement.options.push_back(leaf(*word->start));
  }

  void addLearned(Parser::LearnContext& context) {
    for (auto* learned : context.learned()) {
      const bool hasStart = learned->value() != nullptr;
      Statement& statement = add(hasStart ? Statement::Kind::Equation : Statement::Kind::Learn, atom(*learned->atom()),
                                 value(learned->value()));
      statement.isLearned = true;
      statement.span = spanOf(*learned);
    }
    // A file of several tensors starts all that are listed before it.
    for (size_t position = made.size() - 1; position > 0; --position)
      if (made[position - 1].kind == Statement::Kind::Learn && holdsSeveralTensors(made[position].body)) {
        made[position - 1].kind = Statement::Kind::Equation;
        made[position - 1].body = made[position].body;
      }
  }

  void addClause(Parser::ClauseContext& context) {
    using enum Statement::Kind;
    const std::vector<Parser::AtomContext*> heads = context.atom();
    const std::vector<Parser::ValueContext*> values = context.value();
    auto* body = context.conditions();
    if (body != nullptr && heads.size() > 1)
      throw Error(spanOf(*heads[1]), "a rule has one head").help("write a rule for each");
    if (body != nullptr) {
      add(Rule, atom(*heads.front()), conditions(*body));
      return;
    }
    if (values.empty()) {
      const bool isQuery = context.QUESTION() != nullptr;
      for (auto* head : heads) {
        Statement& statement = add(isQuery ? Query : Fact, atom(*head), {});
        statement.span = statement.head.span;
        if (!isQuery && statement.head.is(Kind::Name) && statement.head.text == "explicit")
          statement = {.kind = Explicit, .span = whole};
      }
      if (isQuery)
        refuseJoinedQueries();
      return;
    }
    if (const Expr first = atom(*heads.front()); heads.size() == 1 && namesFile(first)) {
      for (auto* written : values)
        add(Write, value(written), first);
      return;
    }
    if (values.size() > 1)
      throw Error(spanOf(*values[1]), "an equation has one right side")
          .help("put factors side by side without commas, or write a rule with ':-'");
    const Expr right = value(values.front());
    if (heads.size() > 1 && !namesFile(right))
      throw Error(spanOf(*heads[1]), "an equation has one left side").help("write an equation for each tensor");
    const std::string word = context.name() == nullptr ? "" : context.name()->getText();
    for (auto* head : heads) {
      Statement& statement = add(Equation, atom(*head), right);
      statement.word = word;
      statement.isOneOfSeveral = heads.size() > 1;
    }
  }

  /// In Prolog, relations with commas between them are one query.
  void refuseJoinedQueries() const {
    std::map<std::string, const Statement*> firstUses;
    for (const Statement& query : made)
      for (const Expr& index : query.head.operands)
        if (query.head.isRound && index.is(Kind::Name) && index.isLowerCase &&
            firstUses.emplace(index.text, &query).first->second != &query)
          throw Error(index.span, "is this one query about '{}', or several?", index.text)
              .help("to join them, write a rule and ask for its head; to print each, end each with '?'");
  }

  Expr conditions(Parser::ConditionsContext& context) {
    Expr all = node(Kind::Product, spanOf(context));
    for (auto* condition : context.condition()) {
      Expr left = expression(*condition->expression(0));
      if (auto* right = condition->expression(1)) {
        left = node(Kind::Compare, spanOf(*condition), std::move(left), expression(*right));
        left.text = "=";
      }
      all.operands.push_back(std::move(left));
    }
    checkOperandCount(all);
    return all;
  }

  Expr value(Parser::ValueContext* context) {
    if (context == nullptr)
      return {};
    return context->list() != nullptr ? list(*context->list()) : expression(*context->expression());
  }

  Expr list(Parser::ListContext& context) {
    Expr all = node(Kind::List, spanOf(context));
    for (auto* item : context.item()) {
      Expr part = item->list() != nullptr ? list(*item->list()) : leaf(*item->stop);
      all.operands.push_back(item->MINUS() != nullptr ? negated(std::move(part), *item->start, *item)
                                                      : std::move(part));
    }
    return all;
  }

  Expr expression(Parser::ExpressionContext& context) {
    if (context.children.size() == 1)
      return sum(*context.sum(0));
    if (auto* second = context.comparator(1))
      throw Error(spanOf(*second), "comparisons cannot be chained")
          .help("write each by itself, as in (a < b) (b < c), or in a rule a < b, b < c");
    Expr comparison = node(Kind::Compare, spanOf(context), sum(*context.sum(0)), sum(*context.sum(1)));
    comparison.text = context.comparator(0)->getText();
    return comparison;
  }

  Expr sum(Parser::SumContext& context) {
    if (context.children.size() == 1)
      return product(*context.product(0));
    Expr all = node(Kind::Sum, spanOf(context));
    for (size_t at = 0; at < context.children.size(); at += 2) {
      all.operands.push_back(product(*static_cast<Parser::ProductContext*>(context.children[at])));
      if (at > 0 && tokenOf(context.children[at - 1])->getType() == Parser::MINUS)
        all.operands.back().joint = Joint::Minus;
    }
    checkOperandCount(all);
    return all;
  }

  Expr product(Parser::ProductContext& context) {
    if (context.children.size() == 1)
      return signedPower(*context.signedPower(0));
    Expr all = node(Kind::Product, spanOf(context));
    Joint joint = Joint::Plain;
    for (Tree* child : context.children) {
      if (const antlr4::Token* token = tokenOf(child)) {
        const size_t type = token->getType();
        joint = type == Parser::SLASH ? Joint::Over : type == Parser::PERCENT ? Joint::Modulo : Joint::Plain;
      } else if (auto* beside = dynamic_cast<Parser::PowerContext*>(child)) {
        if (joint != Joint::Plain)
          throw Error(all.operands.back().span.through(spanOf(*beside)), "it is not clear where this divisor ends")
              .help("write A {0} (B C) to divide by both, or A {0} B * C to multiply by the second",
                    joint == Joint::Over ? '/' : '%');
        all.operands.push_back(power(*beside));
      } else {
        all.operands.push_back(signedPower(*static_cast<Parser::SignedPowerContext*>(child)));
        all.operands.back().joint = joint;
      }
    }
    checkOperandCount(all);
    return all;
  }

  static void checkOperandCount(const Expr& expr) {
    if (expr.operands.size() > limits::operands)
      throw Error(expr.span, "a {} may have at most {} {}", expr.is(Kind::Sum) ? "sum" : "product", limits::operands,
                  expr.is(Kind::Sum) ? "terms" : "factors")
          .help("give a part of it an equation of its own");
  }

  Expr signedPower(Parser::SignedPowerContext& context) {
    checkChain(context);
    Expr result = power(*static_cast<Parser::PowerContext*>(context.children.back()));
    for (size_t at = context.children.size() - 1; at > 0; --at)
      result = negated(std::move(result), *tokenOf(context.children[at - 1]), context);
    return result;
  }

  Expr power(Parser::PowerContext& context) {
    checkChain(context);
    Expr result = primary(*static_cast<Parser::PrimaryContext*>(context.children.back()));
    for (size_t at = context.children.size() - 1; at > 0; --at) {
      const antlr4::Token* token = tokenOf(context.children[at - 1]);
      if (token == nullptr) {
        auto& base = *static_cast<Parser::PrimaryContext*>(context.children[at - 1]);
        result = node(Kind::Power, spanOf(base).through(spanOf(context)), primary(base), std::move(result));
      } else if (token->getType() == Parser::MINUS) {
        result = negated(std::move(result), *token, context);
      }
    }
    return result;
  }

  Expr negated(Expr operand, const antlr4::Token& sign, const antlr4::ParserRuleContext& around) const {
    const Span span = frontend::spanOf(file, sign).through(spanOf(around));
    if (operand.is(Kind::Real) && operand.text == "9223372036854775808")
      return {.kind = Kind::Integer, .span = span, .integer = INT64_MIN};
    return node(Kind::Negate, span, std::move(operand));
  }

  /// A chain of operators becomes as deep as it is long.
  void checkChain(const antlr4::ParserRuleContext& context) const {
    if (context.children.size() > 2 * limits::nesting)
      throw tooDeep(spanOf(context));
  }

  Expr primary(Parser::PrimaryContext& context) {
    checkChain(context);
    Expr result;
    if (auto* named = context.atom()) {
      result = atom(*named);
    } else if (auto* inner = context.expression()) {
      result = expression(*inner);
      result.isBracketed = true;
    } else if (auto* reduction = context.reduction()) {
      result = node(Kind::Reduction, spanOf(*reduction));
      result.text = reduction->start->getText();
      result.operands = arguments(reduction->arguments(1));
      result.operands.insert(result.operands.begin(), node(Kind::List, spanOf(*reduction->arguments(0))));
      result[0].operands = arguments(reduction->arguments(0));
    } else {
      result = leaf(*context.stop);
    }
    for (size_t count = context.negation().size(); count > 0; --count)
      result = node(Kind::Not, spanOf(context), std::move(result));
    return result;
  }

  Expr atom(Parser::AtomContext& context) {
    Expr result = leaf(*context.start);
    result.span = spanOf(context);
    result.isRound = context.start->getType() == Parser::CALL;
    if (result.isRound)
      result.text.pop_back();
    if (context.children.size() > 1) {
      result.kind = Kind::Apply;
      result.operands = arguments(context.arguments());
    }
    return result;
  }

  std::vector<Expr> arguments(Parser::ArgumentsContext* context) {
    std::vector<Expr> all;
    if (context != nullptr)
      all.reserve(context->children.size() / 2 + 1);
    for (size_t at = 0; context != nullptr && at < context->children.size(); at += 2)
      all.push_back(argument(*static_cast<Parser::ArgumentContext*>(context->children[at])));
    return all;
  }

  Expr argument(Parser::ArgumentContext& context) {
    const auto orMissing = [&](Parser::ExpressionContext* part) {
      return part != nullptr ? expression(*part) : node(Kind::Missing, spanOf(context));
    };
    Expr result = orMissing(context.expression());
    if (context.children.size() == 1 && !result.is(Kind::Missing))
      return result;
    if (auto* given = context.value())
      return node(Kind::Option, spanOf(context), std::move(result), value(given));
    if (auto* bounds = context.bounds()) {
      const bool isIndex = result.is(Kind::Name) && (result.isLowerCase || result.text == "_");
      if (isIndex && bounds->stop != nullptr && bounds->children.size() == 2)
        result.operands.push_back(expression(*bounds->stop));
      else
        result =
            node(Kind::Slice, spanOf(context), std::move(result), orMissing(bounds->stop), orMissing(bounds->step));
    }
    const auto marked = [&](Expr& index, const char* mark) -> Expr& {
      if (!index.is(Kind::Name) || !index.isLowerCase)
        throw Error(spanOf(context), "only an index can take {}", mark);
      return index;
    };
    if (context.DOT(0) != nullptr)
      marked(result, "a dot").isDotted = true;
    if (context.STAR() != nullptr)
      marked(result.is(Kind::Sum) ? result[0] : result, "a star").isStarred = true;
    return result;
  }

  Expr leaf(const antlr4::Token& token) const {
    Expr result = node(Kind::Name, frontend::spanOf(file, token));
    const size_t type = token.getType();
    if (type == Parser::STRING) {
      std::optional<std::string> text = ir::unquoted(token.getText());
      if (!text)
        throw Error(result.span, "this string has a control character or an escape that JSON lacks")
            .help(R"(write \\ for a backslash and \t for a tab)");
      result.kind = Kind::String;
      result.text = std::move(*text);
      return result;
    }
    result.text = plainText(token);
    result.isLowerCase = type != Parser::NAME || startsInLowerCase(result.text);
    if (type != Parser::INTEGER && type != Parser::REAL)
      return result;
    const char* end = result.text.data() + result.text.size();
    // An integer too large for 64 bits still serves as a real.
    if (type == Parser::INTEGER && std::from_chars(result.text.data(), end, result.integer).ec == std::errc{})
      result.kind = Kind::Integer;
    else if (std::from_chars(result.text.data(), end, result.real).ec == std::errc{})
      result.kind = Kind::Real;
    else
      throw Error(result.span, "this number is outside the range of a 64-bit real");
    return result;
  }

  Span spanOf(const antlr4::ParserRuleContext& context) const {
    return frontend::spanOf(file, *context.start).through(frontend::spanOf(file, *context.stop));
  }

  uint32_t file;
  Span whole;
  std::vector<Statement> made;
};

} // namespace

Span spanOf(uint32_t file, const antlr4::Token& token) {
  return {file, static_cast<uint32_t>(token.getStartIndex()), static_cast<uint32_t>(token.getStopIndex() + 1)};
}

std::vector<Statement> buildStatements(uint32_t file, Parser::StatementContext& context) {
  return Builder(file).statements(context);
}

} // namespace tl::frontend
