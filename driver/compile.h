// From a source file to the equations that the back end takes: the library under `tlc`.
#pragma once

#include "frontend/frontend.h"
#include "ir/passes/pipeline.h"
#include "runtime/options.h"

namespace tl::driver {

/// A wrong call, as opposed to a fault in the program.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct CompileOptions {
  frontend::Options language;
  ir::PassOptions passes;
  /// Where to look for the inputs, to plan with their sizes.
  runtime::InputOptions inputs;
  /// The sizes of the inputs that come from memory, by name.
  std::map<std::string, files::Survey> given;
};

struct Compilation {
  /// Absent if the program has a fault.
  std::optional<ir::Program> program;
  ir::Surveys surveys;
  /// Ready for standard error; empty if there is nothing to say.
  std::string diagnostics;
  std::shared_ptr<const frontend::Analysis> analysis;
  /// Also those that no result needs, which the passes drop.
  std::vector<std::string> inputNames;
};

/// Throws `UsageError` for options that do not fit the program.
Compilation compile(const std::filesystem::path& source, const CompileOptions& options);
Compilation compile(frontend::Result checked, const CompileOptions& options);

} // namespace tl::driver
