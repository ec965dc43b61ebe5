#include "driver/arguments.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::driver {
namespace {

std::vector<std::string> passNames(bool optionalOnly) {
  std::vector<std::string> names;
  for (const ir::PassInfo& pass : ir::allPasses())
    if (pass.isOptional || !optionalOnly)
      names.emplace_back(pass.name);
  return names;
}

/// An option that may be repeated, with one value or a list with commas each time.
CLI::Option* addRepeated(CLI::App& command, const std::string& name,
                         const std::function<void(const std::vector<std::string>&)>& take, const std::string& help) {
  return command.add_option_function<std::vector<std::string>>(name, take, help)->allow_extra_args(false);
}

void addAssignments(CLI::App& command, const std::string& name, const std::string& form,
                    std::map<std::string, std::string>& values, const std::string& help) {
  const auto take = [name, form, &values](const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) {
      const size_t sign = assignment.find('=');
      if (sign == 0 || sign == std::string::npos || sign + 1 == assignment.size())
        throw UsageError(fmt::format("{} takes {}, not '{}'", name, form, assignment));
      values[assignment.substr(0, sign)] = assignment.substr(sign + 1);
    }
  };
  addRepeated(command, name, take, help)->type_name(form);
}

void addPassOptions(CLI::App& command, ir::PassOptions& passes) {
  const std::string group = "Working on the compiler";
  const auto addPassList = [&](const std::string& name, const std::vector<std::string>& allowed,
                               const std::function<void(const std::vector<std::string>&)>& take,
                               const std::string& help) {
    addRepeated(command, name, take, help)
        ->delimiter(',')
        ->check(CLI::IsMember(allowed).description(""))
        ->type_name("PASS")
        ->group(group);
  };
  const auto addTo = [](std::set<std::string>& set) {
    return [&set](const std::vector<std::string>& names) { set.insert(names.begin(), names.end()); };
  };
  const auto skipOthers = [&passes](const std::vector<std::string>& names) {
    for (const std::string& name : passNames(true))
      if (std::ranges::find(names, name) == names.end())
        passes.skip.insert(name);
  };
  std::vector<std::string> optionalOrNone = passNames(true);
  optionalOrNone.emplace_back("none");
  addPassList("--skip-pass", passNames(true), addTo(passes.skip), "Leave out a pass; `tlc passes` lists them");
  addPassList("--passes", optionalOrNone, skipOthers, "Of those passes, run only these, or none");
  addPassList("--print-after", passNames(false), addTo(passes.printAfter), "Print the equations after a pass");
  command.add_flag("--time-passes", passes.time, "Print the time of each pass")->group(group);
  command.add_flag("--verify-each", passes.verifyEach, "Verify the equations after each pass")->group(group);
  command.add_flag("--eager-passes", passes.eager, "Rewrite even where the data is too small to repay it")
      ->group(group);
}

std::string lackOfCommand(std::span<const Command> commands, std::string_view word) {
  if (word.ends_with(".tl"))
    return fmt::format("'{0}' is not a command; to run it, write tlc run {0}", word);
  std::vector<std::string_view> names;
  for (const Command& command : commands)
    names.emplace_back(command.name);
  return word.empty() ? fmt::format("name a command: {}", fmt::join(names, ", "))
                      : fmt::format("'{}' is not a command; there are {}", word, fmt::join(names, ", "));
}

} // namespace

void Arguments::addProgram(bool isRequired) {
  frontend::Options& language = job.options.language;
  command.add_option("program", job.source, "The .tl file")->required(isRequired)->type_name("FILE");
  addAssignments(command, "--set", "NAME=NUMBER", language.settings, "Replace a scalar's definition");
  command.add_option("--precision", language.precision, "Bits in a real")->check(CLI::IsMember({32, 64}));
}

void Arguments::addCompiling() {
  runtime::addInputOptions(command, job.options.inputs);
  ir::PassOptions& passes = job.options.passes;
  const auto setChaining = [&passes](const std::string& name) {
    passes.chaining = name == "forward" ? ir::Chaining::Forward : ir::Chaining::Backward;
  };
  command.add_option_function<std::string>("--chaining", setChaining, "Force a direction")
      ->check(CLI::IsMember({"forward", "backward"}));
  command.add_option("--cpu", job.cpu, "Compile for this processor, such as x86-64-v3")->type_name("NAME");
  addPassOptions(command, passes);
}

void Arguments::addLibraries() {
  command.add_option("-l", job.libraries, "A library with `extern` functions")->allow_extra_args(false);
}

void Arguments::addRunning() {
  runtime::addRunOptions(command, job.running);
}

const std::string& Arguments::addText(const std::string& name, const std::string& placeholder,
                                      const std::string& help) {
  command.add_option(name, texts.emplace_back(), help)->required(!name.starts_with('-'))->type_name(placeholder);
  return texts.back();
}

const std::string& Arguments::addChoice(const std::string& name, const std::vector<std::string>& choices,
                                        const std::string& help) {
  const std::string& choice = addText(name, "TEXT", help);
  command.get_option(name)->check(CLI::IsMember(choices));
  return choice;
}

const bool& Arguments::addFlag(const std::string& name, const std::string& help) {
  command.add_flag(name, flags.emplace_back(), help);
  return flags.back();
}

std::vector<OptionHelp> optionsOf(const Command& command) {
  CLI::App parser;
  Job job;
  Arguments arguments(parser, job);
  command.declare(arguments);
  std::vector<OptionHelp> options;
  for (const CLI::Option* option : parser.get_options()) {
    OptionHelp& help = options.emplace_back(OptionHelp{CLI::detail::split(option->get_name(false, true), ',')});
    if (option->get_positional())
      help.names = {option->get_name(true)};
    help.help = option->get_description();
    help.isRequired = option->get_required();
    // Such as `INT:{32,64}`.
    const std::string type = option->get_type_name();
    help.placeholder = option->get_items_expected_max() > 0 ? type.substr(0, type.find(':')) : "";
    if (const size_t brace = type.find(":{"); brace != std::string::npos)
      help.choices = CLI::detail::split(type.substr(brace + 2, type.find('}') - brace - 2), ',');
  }
  return options;
}

Status perform(std::span<const Command> commands, int count, const char* const* arguments) {
  CLI::App app("A compiler for Tensor Logic.", "tlc");
  app.set_version_flag("--version", "tlc " TLC_VERSION);
  app.require_subcommand(1);
  Job job;
  std::optional<Arguments> declared;
  Action action;
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    // Declaring every command's options would slow each start.
    parser->preparse_callback([&, parser](size_t) { action = command.declare(declared.emplace(*parser, job)); });
  }

  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Success;
  } catch (const CLI::ParseError& error) {
    throw UsageError(app.get_subcommands().empty() ? lackOfCommand(commands, count > 1 ? arguments[1] : "")
                                                   : error.what());
  }
  job.options.language.colour = diagnosticsHaveColour();
  // Where the program is optional, as in the REPL, it is one of several.
  const CLI::Option* program = app.get_subcommands().front()->get_option_no_throw("program");
  if (job.options.inputs.folder.empty() && program != nullptr && program->get_required())
    job.options.inputs.folder = job.source.parent_path();
  job.running.inputs = job.options.inputs;
  return action();
}

} // namespace tl::driver
