// From a plan to running code, an executable, or text.
#pragma once

#include "codegen/machine/load.h"
#include "codegen/machine/machine.h"
#include "ir/plan/plan.h"
#include "runtime/options.h"

namespace tl::runtime {
struct Worker;
} // namespace tl::runtime

namespace tl::codegen {

struct LoadedProgram {
  LoadedCode code;
  void (*entry)(runtime::Worker*);
};

/// It completes the plan's manifest. Throws `UnresolvedSymbol`.
LoadedProgram load(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries);
/// Prints any fault, and returns the exit status. Throws `UnresolvedSymbol`.
int runInMemory(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                const runtime::Options& options);
/// Throws `UnresolvedSymbol`.
void buildExecutable(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                     const std::filesystem::path& output);
/// A shared library with the functions of `tl_program.h`, under names that start with `prefix`. Throws
/// `UnresolvedSymbol`.
void buildLibrary(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                  const std::string& prefix, const std::filesystem::path& output);

std::string printLlvm(plan::Plan& plan, const Machine& machine);
std::string printAssembly(plan::Plan& plan, const Machine& machine);

} // namespace tl::codegen
