#include "driver/job.h"

#include "codegen/backend.h"
#include "codegen/machine/load.h"
#include "frontend/analysis.h"
#include "ir/plan/planner.h"
#include "runtime/fault.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unistd.h>

namespace tl::driver {

Compilation reported(Compilation compilation) {
  fmt::print(stderr, "{}", compilation.diagnostics);
  if (!compilation.program)
    throw Fault("");
  return compilation;
}

codegen::Machine machineFor(const Job& job, Purpose purpose) try {
  codegen::Machine machine(job.cpu);
  if (purpose != Purpose::Print && !machine.isHostArchitecture())
    throw UsageError(fmt::format("--cpu: code for '{}' can be emitted here, but not linked", job.cpu));
  if (const auto missing = machine.featuresMissingHere(); purpose == Purpose::Run && !missing.empty())
    throw UsageError(fmt::format("--cpu: this processor lacks {}", fmt::join(missing, ", ")));
  return machine;
} catch (const std::invalid_argument& error) {
  throw UsageError(fmt::format("--cpu: {}", error.what()));
}

plan::Plan planFor(const Job& job, Compilation compilation, const codegen::Machine& machine, Purpose purpose) {
  const bool isRun = purpose == Purpose::Run;
  const bool colour = isRun && job.options.language.colour;
  const auto render = [analysis = compilation.analysis](bool isColoured, const ir::ProgramError& error) {
    return frontend::render(error, *analysis, isColoured);
  };
  const plan::Options options{machine.vectorBits(), machine.vectorRegisters(), isRun && job.running.repeat == 0,
                              std::bind_front(render, colour), job.options.passes.eager};
  try {
    plan::Plan plan = plan::makePlan(std::move(*compilation.program), compilation.surveys, options);
    plan.manifest.inputNames = std::move(compilation.inputNames);
    return plan;
  } catch (const ir::ProgramError& error) {
    throw Fault(render(job.options.language.colour, error));
  }
}

void protectSources(const frontend::Analysis& analysis, const std::filesystem::path& output) {
  for (const frontend::Source& source : analysis.sources)
    if (std::error_code ignored; std::filesystem::is_regular_file(output, ignored) &&
                                 std::filesystem::equivalent(source.name(), output, ignored))
      throw UsageError(fmt::format("an output would replace '{}', which is the program's own text", source.name()));
}

Status runInMemory(const Job& job, Compilation compilation) {
  for (const ir::Output& output : compilation.program->outputs)
    protectSources(*compilation.analysis, job.running.outputFolder / output.file.path);
  for (const std::string& path : {job.running.training.logPath, job.running.training.checkpointPath})
    protectSources(*compilation.analysis, path);
  const codegen::Machine machine = machineFor(job, Purpose::Run);
  plan::Plan plan = planFor(job, std::move(compilation), machine, Purpose::Run);
  return Status(codegen::runInMemory(plan, machine, job.libraries, job.running));
}

void writeToStandardOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Fault("tlc: error: cannot write to standard output");
}

bool diagnosticsHaveColour() {
  return isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
}

Status reportingFaults(const std::function<Status()>& action) {
  try {
    return action();
  } catch (const UsageError& error) {
    fmt::print(stderr, "tlc: error: {}\nRun 'tlc --help' for the commands and their options.\n", error.what());
    return WrongCall;
  } catch (const Fault& fault) {
    const std::string_view text = fault.what();
    fmt::print(stderr, "{}{}", text, text.empty() || text.ends_with('\n') ? "" : "\n");
  } catch (const codegen::UnresolvedSymbol& error) {
    fmt::print(stderr, "tlc: error: {}; name its library with -l\n", error.what());
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "tlc: error: {}\n", error.what());
  } catch (const std::bad_alloc&) {
    std::fputs("tlc: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    fmt::print(stderr, "tlc: internal error: {}\nThis is a fault in tlc, not in the program.\n", error.what());
    return InternalError;
  }
  return Faulty;
}

} // namespace tl::driver
