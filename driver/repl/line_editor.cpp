#include "driver/repl/line_editor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>

#include <algorithm>
#include <clocale>

namespace tl::driver {
namespace {

/// As the XDG base directory specification has it. Empty if there is no home.
std::filesystem::path stateFolder() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/')
    return state;
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != 0 ? std::filesystem::path(home) / ".local/state" : "";
}

bool isInName(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '\'' || byte >= 0x80;
}

} // namespace

LineEditor::LineEditor(std::function<std::set<std::string>()> names) : names(std::move(names)) {
  // Programs are UTF-8 whatever the locale, and libedit drops the bytes that its locale lacks.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  editor = el_init("tlc", stdin, stdout, stderr);
  past = history_init();
  if (editor == nullptr || past == nullptr)
    throw std::bad_alloc();
  HistEvent event;
  history(past, &event, H_SETSIZE, 1000);
  history(past, &event, H_SETUNIQUE, 1);
  if (const std::filesystem::path folder = stateFolder(); !folder.empty()) {
    historyFile = folder / "tlc/history";
    std::error_code ignored;
    std::filesystem::create_directories(historyFile.parent_path(), ignored);
    history(past, &event, H_LOAD, historyFile.c_str());
  }
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, past);
  el_set(editor, EL_PROMPT, +[](EditLine* editing) { return of(editing).prompt.data(); });
  // With narrow texts, libedit would leak its copies of them.
  el_wset(
      editor, EL_ADDFN, L"tlc-complete", L"Complete a name",
      +[](EditLine* editing, int) { return of(editing).complete(); });
  el_set(editor, EL_BIND, "^I", "tlc-complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor);
  history_end(past);
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

std::optional<std::string> LineEditor::read(std::string shown) {
  prompt = std::move(shown);
  int count = 0;
  const char* text = el_gets(editor, &count);
  if (text == nullptr) {
    const bool isInterrupted = count < 0 && errno == EINTR;
    fmt::print(stderr, "\n");
    if (isInterrupted)
      throw Interrupted{};
    return std::nullopt;
  }
  std::string line = text;
  if (line.ends_with('\n'))
    line.pop_back();
  if (!line.empty())
    remember(line);
  return line;
}

void LineEditor::remember(const std::string& line) {
  HistEvent event;
  history(past, &event, H_ENTER, line.c_str());
  if (!historyFile.empty())
    history(past, &event, H_SAVE, historyFile.c_str());
}

unsigned char LineEditor::complete() {
  const LineInfo& line = *el_line(editor);
  const char* start = line.cursor;
  while (start > line.buffer && (isInName(start[-1]) || (start == line.buffer + 1 && start[-1] == ':')))
    --start;
  const std::string typed(start, line.cursor);
  std::set<std::string> matches = typed.empty() ? std::set<std::string>() : names();
  std::erase_if(matches, [&](const std::string& name) { return !name.starts_with(typed); });
  // As when a program that is indented with tabs is pasted.
  if (matches.empty())
    return el_insertstr(editor, " ") == 0 ? CC_REFRESH : CC_ERROR;
  const std::string& first = *matches.begin();
  size_t shared = std::ranges::mismatch(first, *matches.rbegin()).in1 - first.begin();
  while ((first[shared] & 0xC0) == 0x80)
    --shared;
  if (shared > typed.size())
    el_insertstr(editor, first.substr(typed.size(), shared - typed.size()).c_str());
  if (shared > typed.size() || matches.size() == 1)
    return CC_REFRESH;
  fmt::print("\n{}\n", fmt::join(matches, "  "));
  return CC_REDISPLAY;
}

} // namespace tl::driver
