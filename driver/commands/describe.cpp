// The manual page and the shells' completions, from what the commands declare.
#include "driver/commands/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tl::driver {
namespace {

bool isArgument(const OptionHelp& option) {
  return !option.names.front().starts_with('-');
}

std::string escaped(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string result;
  for (const char& letter : text)
    result += replacements.contains(letter) ? replacements.at(letter) : std::string_view(&letter, 1);
  return result;
}

std::string inRoff(std::string_view text) {
  return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'`', "\\(ga"}, {'\'', "\\(aq"}});
}

std::string valueOf(const OptionHelp& option) {
  return option.choices.empty() ? option.placeholder : fmt::to_string(fmt::join(option.choices, "|"));
}

std::string manualPage() {
  std::string synopsis;
  std::string commands;
  // Options that the same commands take are listed together.
  std::vector<std::pair<std::string, std::vector<std::string>>> entries;
  for (const Command& command : allCommands()) {
    synopsis += fmt::format(".SY \"tlc {}\"\n.RI [ OPTIONS ]\n", command.name);
    commands += fmt::format(".TP\n.B {}\n{}.\n", command.name, inRoff(command.summary));
    for (const OptionHelp& option : optionsOf(command)) {
      if (isArgument(option))
        synopsis += option.isRequired ? fmt::format(".I {}\n", inRoff(valueOf(option)))
                                      : fmt::format(".RI [ {} ]\n", inRoff(valueOf(option)));
      const std::string entry =
          fmt::format(".TP\n\\fB{}\\fP \\fI{}\\fP\n{}.\n",
                      isArgument(option) ? "" : inRoff(fmt::to_string(fmt::join(option.names, ", "))),
                      inRoff(valueOf(option)), inRoff(option.help));
      auto known = std::ranges::find(entries, entry, [](const auto& pair) { return pair.first; });
      (known != entries.end() ? *known : entries.emplace_back(entry, 0)).second.emplace_back(command.name);
    }
    synopsis += ".YS\n";
  }
  std::string options;
  while (!entries.empty()) {
    const std::vector<std::string> takers = entries.front().second;
    options += fmt::format(".SS {}\n", fmt::join(takers, ", "));
    for (const auto& [entry, others] : entries)
      options += others == takers ? entry : "";
    std::erase_if(entries, [&](const auto& pair) { return pair.second == takers; });
  }
  return fmt::format(R"(.TH TLC 1 "" "tlc {}"
.SH NAME
tlc \- a compiler for Tensor Logic
.SH SYNOPSIS
{}.SY "tlc \-\-version"
.YS
.SH DESCRIPTION
In Tensor Logic a Datalog rule and an einsum are one kind of statement, so one program holds facts, rules, weights and
gradients.
.B tlc
compiles it to native code. Answers go to standard output, and all else to standard error.
.SH COMMANDS
{}.SH OPTIONS
{}.SH "EXIT STATUS"
0; 1 for a fault in the program or its data; 2 for a wrong call; 70 for a fault in
.B tlc
itself.
.SH "SEE ALSO"
The tutorial, the language's reference and examples, in
.I share/doc/tlc
under the installation's prefix.
)",
                     TLC_VERSION, synopsis, commands, options);
}

/// What a shell has to say for a list of words, for files and for folders.
struct Offers {
  std::string words, files, folders, nothing;

  std::string forValueOf(const OptionHelp& option) const {
    if (!option.choices.empty())
      return fmt::format(fmt::runtime(words), fmt::join(option.choices, " "));
    return option.placeholder == "FILE" ? files : option.placeholder == "DIR" ? folders : nothing;
  }
};

std::string bashCompletion() {
  const Offers offers{"offer=(-W '{}')", "offer=(-f)", "offer=(-d)", "offer=(-W '')"};
  std::string names;
  std::string values;
  std::string options;
  std::string arguments;
  for (const Command& command : allCommands()) {
    names += fmt::format("{} ", command.name);
    std::string own;
    for (const OptionHelp& option : optionsOf(command)) {
      for (const std::string& name : isArgument(option) ? std::vector<std::string>() : option.names) {
        own += name + " ";
        if (!option.placeholder.empty())
          values += fmt::format("    {}:{}:*) {} ;;\n", command.name, name, offers.forValueOf(option));
      }
      if (isArgument(option) && !option.choices.empty())
        arguments += fmt::format("    {0}:{0}:*) {1} ;;\n", command.name, offers.forValueOf(option));
    }
    options += fmt::format("    {}:*:-*) offer=(-W '{}') ;;\n", command.name, own);
  }
  return fmt::format(R"(_tlc() {{
  local offer=(-f) command=
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  case $command:$3:$2 in
    :*) offer=(-W '{}--help --version') ;;
{}{}{}  esac
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$2")
}}
complete -o filenames -F _tlc tlc
)",
                     names, values, options, arguments);
}

std::string zshCompletion() {
  const Offers offers{"({})", "_files", "_files -/", " "};
  const auto inQuotes = [](std::string_view text) {
    return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
  };
  std::string names;
  std::string cases;
  for (const Command& command : allCommands()) {
    names += fmt::format("  '{}:{}'\n", command.name, inQuotes(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const OptionHelp& option : optionsOf(command)) {
      const std::string value = option.placeholder.empty()
                                    ? ""
                                    : fmt::format(":{}:{}", inQuotes(option.placeholder), offers.forValueOf(option));
      for (const std::string& name : option.names)
        cases += fmt::format(" \\\n    '{}{}'",
                             isArgument(option) ? "" : fmt::format("*{}[{}]", name, inQuotes(option.help)), value);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef tlc
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fishCompletion() {
  const Offers offers{" -a '{}'", " -F", " -a '(__fish_complete_directories)'", ""};
  const auto inQuotes = [](std::string_view text) { return escaped(text, {{'\'', "\\'"}, {'\\', "\\\\"}}); };
  std::string text = "complete -c tlc -n __fish_use_subcommand -l version\n";
  for (const Command& command : allCommands()) {
    text += fmt::format("complete -c tlc -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                        inQuotes(command.summary));
    for (const OptionHelp& option : optionsOf(command)) {
      text += fmt::format("complete -c tlc -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& name : isArgument(option) ? std::vector<std::string>() : option.names)
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      text += isArgument(option) || option.placeholder.empty() ? "" : option.placeholder == "FILE" ? " -r" : " -x";
      text += fmt::format("{} -d '{}'\n", offers.forValueOf(option), inQuotes(option.help));
    }
  }
  return text;
}

} // namespace

Action declareDescribe(Arguments& arguments) {
  const std::string& form = arguments.addChoice("form", {"man", "bash", "zsh", "fish"}, "The manual page, or a shell");
  return [&form] {
    writeToStandardOutput(form == "man"    ? manualPage()
                          : form == "bash" ? bashCompletion()
                          : form == "zsh"  ? zshCompletion()
                                           : fishCompletion());
    return Success;
  };
}

} // namespace tl::driver
