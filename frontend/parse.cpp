// Cuts the tokens into statements and parses each by itself, so that ANTLR's tree is never larger than one statement
// and a syntax error spoils no other.
#include "TLLexer.h"
#include "frontend/analysis.h"
#include "frontend/build_ast.h"
#include "frontend/characters.h"
#include "frontend/habits.h"
#include "frontend/size_limits.h"

namespace tl::frontend {
namespace {

using grammar::TLLexer;
using grammar::TLParser;
using Token = std::unique_ptr<antlr4::Token>;

bool opensBracket(size_t type) {
  return type == TLLexer::OPEN_ROUND || type == TLLexer::OPEN_SQUARE || type == TLLexer::CALL;
}

bool closesBracket(size_t type) {
  return type == TLLexer::CLOSE_ROUND || type == TLLexer::CLOSE_SQUARE;
}

bool continuesLine(size_t type) {
  return type == TLLexer::PLUS || type == TLLexer::MINUS || type == TLLexer::STAR || type == TLLexer::SLASH;
}

/// The grammar numbers its operators in one run.
bool asksForMore(size_t type) {
  return type == TLLexer::COMMA || (type >= TLLexer::EQUALS && type <= TLLexer::GREATER_EQUAL);
}

class StatementReader {
public:
  StatementReader(const Source& source, uint32_t file)
      : input(source.text().data(), source.text().size()), lexer(&input), parser(nullptr), source(source), file(file) {
    lexer.removeErrorListeners();
    parser.removeErrorListeners();
    parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
    next = lexer.nextToken();
  }

  bool isAtEnd() const { return gaveUp || next->getType() == antlr4::Token::EOF; }

  /// Goes past one statement even if it throws an `Error`.
  std::vector<ast::Statement> read() {
    std::vector<Token> tokens = takeStatement();
    if (fault)
      throw *std::exchange(fault, std::nullopt);
    if (tokens.empty())
      return {};
    auto nextSource = std::make_unique<antlr4::ListTokenSource>(std::move(tokens));
    auto nextStream = std::make_unique<antlr4::CommonTokenStream>(nextSource.get());
    parser.setTokenStream(nextStream.get());
    stream = std::move(nextStream);
    tokenSource = std::move(nextSource);
    return buildStatements(file, parseTokens());
  }

private:
  struct Bracket {
    Span span;
    bool isRound;
  };

  Token take() { return std::exchange(next, lexer.nextToken()); }

  void fail(Error error) {
    if (!fault)
      fault = std::move(error);
  }

  std::vector<Token> takeStatement() {
    std::vector<Token> tokens;
    std::vector<Bracket> open;
    while (!isAtEnd()) {
      Token token = take();
      const size_t type = token->getType();
      if (type == TLLexer::NEWLINE) {
        while (next->getType() == TLLexer::NEWLINE)
          take();
        if (!open.empty() || tokens.empty() || asksForMore(tokens.back()->getType()) || continuesLine(next->getType()))
          continue;
        break;
      }
      if (type == TLLexer::DOT && open.empty())
        break;
      check(*token, open);
      if (tokens.size() == limits::tokensInStatement && !fault)
        fail(Error(spanOf(file, *tokens.front()), "a statement may have at most {} tokens", limits::tokensInStatement)
                 .help("put the data in a file of its own"));
      if (!fault || tokens.empty())
        tokens.push_back(std::move(token));
      else
        tokens.back() = std::move(token);
      // No query stands inside brackets, so one that was left open spoils nothing further.
      if (type == TLLexer::QUESTION)
        break;
    }
    const bool isCutShort = !tokens.empty() && tokens.back()->getType() != TLLexer::QUESTION;
    if (!open.empty())
      fail(Error(open.back().span, "this bracket is never closed")
               .help("add '{}'", open.back().isRound ? ')' : ']')
               .lacking(isCutShort ? Error::Lack::RestOfStatement : Error::Lack::Nothing));
    return tokens;
  }

  void check(const antlr4::Token& token, std::vector<Bracket>& open) {
    const size_t type = token.getType();
    const Span span = spanOf(file, token);
    if ((type == TLLexer::NAME || type == TLLexer::CALL) && !fault)
      checkName(token.getText(), span);
    if (opensBracket(type)) {
      open.push_back({{file, span.end - 1, span.end}, type != TLLexer::OPEN_SQUARE});
      if (open.size() == limits::nesting + 1)
        fail(Error(span, "brackets may be nested at most {} deep", limits::nesting));
    } else if (closesBracket(type) && open.empty()) {
      fail(Error(span, "this '{}' closes no bracket", token.getText()));
    } else if (closesBracket(type)) {
      if (open.back().isRound != (type == TLLexer::CLOSE_ROUND))
        fail(Error(span, "expected '{}'", open.back().isRound ? ')' : ']').note(open.back().span, "to close this"));
      open.pop_back();
    } else if (type == TLLexer::UNCLOSED_STRING) {
      fail(Error(span, "this string does not end on its line").help("add '\"'; write \\n for a line break"));
      open.clear();
    } else if (type == TLLexer::UNCLOSED_COMMENT) {
      fail(Error(span, "this comment is never closed").help("add '*/'").lacking(Error::Lack::RestOfStatement));
      gaveUp = true;
    } else if (type == TLLexer::STRAY && !fault) {
      fail(withAdviceOnHabits(strayCharacter(token.getText(), span), source));
    }
  }

  void checkName(const std::string& name, Span span) {
    if (const std::optional<StrayCharacter> stray = strayCharacterIn(name)) {
      const auto at = static_cast<uint32_t>(span.begin + stray->offset);
      fail(withAdviceOnHabits(strayCharacter(std::string(stray->text), {file, at, at + 1}), source));
    }
  }

  static Error strayCharacter(const std::string& text, Span span) {
    if (text < " " || text == "\x7F")
      return Error(span, "the control character {:#04x} cannot stand here", static_cast<int>(text.front()))
          .help("a program is plain text in UTF-8");
    Error error(span, "the character '{}' cannot stand here", text);
    if (text == "'" || text == "“" || text == "”" || text == "‘" || text == "’")
      return std::move(error).help("put a symbol or a file's name in straight double quotes");
    if (text == ";" || text == "|")
      return std::move(error).help("write one statement a line, and one rule for each alternative");
    if (text == "&")
      return std::move(error).help("put factors side by side, or conditions after commas");
    return error;
  }

  TLParser::StatementContext& parseTokens() {
    using antlr4::atn::PredictionMode;
    for (PredictionMode mode = PredictionMode::SLL;; mode = PredictionMode::LL) {
      parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(mode);
      try {
        return *parser.statement();
      } catch (const antlr4::ParseCancellationException& cancellation) {
        if (mode == PredictionMode::LL)
          throw withAdviceOnHabits(syntaxError(offendingToken(cancellation)), source);
        parser.reset();
      }
    }
  }

  const antlr4::Token& offendingToken(const antlr4::ParseCancellationException& cancellation) {
    try {
      std::rethrow_if_nested(cancellation);
    } catch (const antlr4::RecognitionException& cause) {
      if (cause.getOffendingToken() != nullptr)
        return *cause.getOffendingToken();
    }
    return *parser.getCurrentToken();
  }

  Error syntaxError(const antlr4::Token& token) {
    if (token.getTokenIndex() == 0)
      return Error(spanOf(file, token), "a statement cannot start with '{}'", token.getText())
          .help("start with the tensor that it defines or asks for");
    const antlr4::Token& before = *stream->get(token.getTokenIndex() - 1);
    const size_t type = token.getType();
    if (type == antlr4::Token::EOF) {
      const Span last = spanOf(file, before);
      Error error({file, last.end, last.end}, "this statement ends too early, after '{}'", before.getText());
      if (asksForMore(before.getType()))
        return std::move(error).lacking(isAtEnd() ? Error::Lack::RestOfStatement : Error::Lack::Nothing);
      return std::move(error).help("an equation needs '=' and a right side; facts on one line need commas");
    }
    Error error =
        asksForMore(before.getType()) || opensBracket(before.getType())
            ? Error(spanOf(file, token), "expected a value after '{}', not '{}'", before.getText(), token.getText())
            : Error(spanOf(file, token), "'{}' cannot follow '{}' here", token.getText(), before.getText());
    if (type == TLLexer::OPEN_ROUND)
      return std::move(error).help("write no space between a relation's name and its bracket");
    if (type == TLLexer::STAR && before.getType() == TLLexer::STAR)
      return std::move(error).help("write a power with '^'");
    if (type == TLLexer::QUESTION)
      return std::move(error).help("a query names one tensor, in a statement of its own");
    if (type == TLLexer::EQUALS)
      return std::move(error).help("compare with '=='; if a new statement starts here, complete the one before it");
    if (type == TLLexer::OPEN_SQUARE)
      return std::move(error).help("an array is a whole right side, and indices share one pair of brackets: T[i, j]");
    return error;
  }

  antlr4::ANTLRInputStream input;
  TLLexer lexer;
  std::unique_ptr<antlr4::ListTokenSource> tokenSource;
  std::unique_ptr<antlr4::CommonTokenStream> stream;
  TLParser parser;
  const Source& source;
  uint32_t file;
  Token next;
  std::optional<Error> fault;
  bool gaveUp = false;
};

class Loader {
public:
  explicit Loader(Analysis& analysis) : analysis(analysis) {}

  void load(uint32_t file, size_t depth) {
    const Source& source = analysis.sources[file];
    seen.insert(identityOf(source.name()));
    if (const auto at = source.firstInvalid()) {
      analysis.report(Error({file, *at, *at}, "this byte is not UTF-8").help("save the file as UTF-8"));
      return;
    }
    uint32_t spoiltLine = 0;
    for (StatementReader reader(source, file); !reader.isAtEnd();) {
      try {
        for (ast::Statement& statement : reader.read()) {
          if (statement.kind == ast::Statement::Kind::Include)
            include(std::filesystem::path(source.name()).parent_path() / statement.body.text, statement.body.span,
                    depth + 1);
          analysis.statements.push_back(std::move(statement));
        }
      } catch (Error& error) {
        // What is left of a line after an error seldom is a statement.
        if (const uint32_t line = source.locate(error.span.begin).line; std::exchange(spoiltLine, line) != line)
          analysis.report(std::move(error));
      }
    }
  }

private:
  static std::filesystem::path identityOf(const std::filesystem::path& path) {
    std::error_code failure;
    std::filesystem::path canonical = std::filesystem::canonical(path, failure);
    return failure ? path : canonical;
  }

  void include(const std::filesystem::path& path, Span span, size_t depth) {
    if (path.native().find('\0') != std::string::npos)
      throw Error(span, "this cannot be the name of a file");
    if (seen.contains(identityOf(path)))
      return;
    if (depth > limits::includeDepth)
      throw Error(span, "includes may be nested at most {} deep", limits::includeDepth);
    try {
      analysis.sources.emplace_back(path.string(), readSourceFile(path));
    } catch (const std::runtime_error& failure) {
      throw Error(span, "{}", failure.what());
    }
    load(static_cast<uint32_t>(analysis.sources.size() - 1), depth);
  }

  Analysis& analysis;
  std::set<std::filesystem::path> seen;
};

} // namespace

void parse(Analysis& analysis, uint32_t file) {
  Loader(analysis).load(file, 0);
}

} // namespace tl::frontend
