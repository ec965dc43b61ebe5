// What the commands that take a program share.
#pragma once

#include "codegen/machine/machine.h"
#include "driver/compile.h"
#include "ir/plan/plan.h"

namespace tl::driver {

enum Status : uint8_t { Success = 0, Faulty = 1, WrongCall = 2, InternalError = 70 };

/// A program, and all that the command line says about it.
struct Job {
  std::filesystem::path source;
  CompileOptions options;
  std::string cpu;
  std::vector<std::string> libraries;
  runtime::Options running;
};

enum class Purpose : uint8_t { Run, Build, Print };

/// Prints the diagnostics, and throws an empty `Fault` if there is an error among them.
Compilation reported(Compilation compilation);
/// Throws `UsageError` if the job's processor does not suit the purpose.
codegen::Machine machineFor(const Job& job, Purpose purpose);
plan::Plan planFor(const Job& job, Compilation compilation, const codegen::Machine& machine, Purpose purpose);
/// Throws `UsageError` if writing `output` would replace a file of the program's text.
void protectSources(const frontend::Analysis& analysis, const std::filesystem::path& output);
Status runInMemory(const Job& job, Compilation compilation);

void writeToStandardOutput(std::string_view text);
bool diagnosticsHaveColour();
/// Calls `action`, and turns what it throws into a message and a status.
Status reportingFaults(const std::function<Status()>& action);

} // namespace tl::driver
