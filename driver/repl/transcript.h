// The program that a session has built so far.
#pragma once

#include "frontend/analysis.h"

namespace tl::driver {

/// What is in force always has no error. An entry that needs a later one is set aside until that comes.
class Transcript {
public:
  explicit Transcript(frontend::Options options);

  enum class Verdict : uint8_t { Accepted, SetAside, Unfinished, Refused };
  struct Reply {
    Verdict verdict = Verdict::Accepted;
    /// For standard error.
    std::string messages;
    /// The program with the entry's own queries and outputs, if it has any.
    std::optional<frontend::Result> question;
  };
  /// Lines of the language. They are kept if they define anything, and `mayGoOn` allows `Unfinished`.
  Reply enter(std::string text, bool mayGoOn);
  /// Takes back the entries that define a tensor, and sets aside those that need it.
  Reply forget(const std::string& name);
  Reply undo();

  /// The program in force, with the queries and outputs of files that were loaded.
  frontend::Result analysed() const { return attempt(entries).result; }
  /// The same as text, in which each line has the number that messages give.
  std::string text() const { return textOf(entries); }
  std::string listing() const;
  bool hasAnySetAside() const;

  static constexpr const char* name = "<repl>";

private:
  struct Entry {
    /// Whole lines.
    std::string text;
    bool isSetAside = false;
  };
  using Entries = std::vector<Entry>;
  struct Trial {
    frontend::Result result;
    std::vector<frontend::Error> errors;
  };

  static std::string textOf(const Entries& entries);
  static size_t entryAt(const Entries& entries, const Trial& trial, frontend::Span span);
  Trial attempt(const Entries& tried) const;
  Trial settle(Entries& tried) const;
  std::string render(const Trial& trial) const;
  std::string commit(Entries next);

  frontend::Options options;
  Entries entries;
  std::deque<Entries> earlier;
  /// Whether nothing has come since the last entry, so that a line which starts with an operator goes on with it.
  bool isLastEntryOpen = false;
};

} // namespace tl::driver
