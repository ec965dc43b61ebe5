#include "runtime/options.h"

#include "runtime/files/composed.h"

#include <CLI/CLI.hpp>

#include <malloc.h>

#include <csignal>

namespace tl::runtime {

void addInputOptions(CLI::App& app, InputOptions& options) {
  app.add_option("-F,--input-dir", options.folder, "Read input files from this folder")->type_name("DIR");
  const auto replaceFiles = [&options](const std::vector<std::string>& settings) {
    for (const std::string& setting : settings) {
      const size_t equals = setting.find('=');
      if (equals == std::string::npos || equals == 0 || equals + 1 == setting.size())
        throw CLI::ValidationError("--input", "write NAME=FILE, not '" + setting + "'");
      options.files[files::composed(setting.substr(0, equals))] = setting.substr(equals + 1);
    }
  };
  app.add_option_function<std::vector<std::string>>("--input", replaceFiles, "Read a tensor from another file")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
}

void addRunOptions(CLI::App& app, Options& options) {
  app.add_option("-D,--output-dir", options.outputFolder, "Write output files in this folder")->type_name("DIR");
  app.add_option("-j,--threads", options.threads, "Threads (default: the cores that the process may use)")
      ->check(CLI::Range(1, 1024));
  app.add_option("--seed", options.training.seed, "Seed of every random draw (default: 0)");
  app.add_option("--tolerance", options.tolerance, "Relative change at which a numeric fixpoint has settled")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--max-rounds", options.maxRounds, "Rounds after which a fixpoint of reals is an error")
      ->check(CLI::PositiveNumber);
  app.add_option("--memory", options.memory, "Stop with an error past this much memory, such as 4GB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  app.add_flag("--profile", options.profile, "Show where time and memory went");
  app.add_option_function<std::string>(
         "--format",
         [&options](const std::string& name) {
           options.format = name == "json"   ? files::AnswerFormat::Json
                            : name == "grid" ? files::AnswerFormat::Grid
                                             : files::AnswerFormat::Text;
         },
         "How to print answers (default: grid on a terminal, and else text)")
      ->check(CLI::IsMember({"text", "grid", "json"}));
  app.add_option("--repeat", options.repeat, "Compute the answers this often, and print the median time")
      ->check(CLI::PositiveNumber);
  app.add_option("--log", options.training.logPath, "Write the training curve to this file")->type_name("FILE");
  app.add_option("--checkpoint", options.training.checkpointPath, "Save training here, and go on from it")
      ->type_name("FILE");
}

void prepareProcess() {
  // Freed blocks serve again, since fresh pages cost more than many computations on them.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
  mallopt(M_ARENA_MAX, 1);
  // Passing a limit on file size is then a failed write, with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

} // namespace tl::runtime
