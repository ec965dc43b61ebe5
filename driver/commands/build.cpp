#include "driver/commands/commands.h"

#include "codegen/backend.h"
#include "driver/embedding/header.h"
#include "runtime/files/staged_file.h"

#include <fmt/format.h>

#include <fstream>

namespace tl::driver {
namespace {

namespace fs = std::filesystem;

/// The program, unless the output would replace a file that it needs.
frontend::Result checkedFor(const Job& job, const fs::path& output) {
  frontend::Result checked = frontend::compileFile(job.source, job.options.language);
  if (!checked.program)
    return checked;
  protectSources(*checked.analysis, output);
  // An executable does not know its source, and writes in the working folder.
  for (const ir::Output& written : checked.program->outputs)
    for (const fs::path& folder : {fs::path(), job.source.parent_path(), output.parent_path()})
      protectSources(*checked.analysis, folder / written.file.path);
  for (const ir::Tensor& tensor : checked.program->tensors) {
    const auto* input = std::get_if<ir::Input>(&tensor.source);
    if (input == nullptr)
      continue;
    // An executable looks in the working folder.
    for (const fs::path& path : {job.options.inputs.pathOf(input->file), fs::path(input->file.path)})
      if (std::error_code ignored; fs::is_regular_file(path, ignored) && fs::equivalent(path, output, ignored))
        throw UsageError(
            fmt::format("an output would replace '{}', which the program reads; name another with -o", path.string()));
  }
  return checked;
}

Status buildExecutable(const Job& job, const fs::path& output) {
  Compilation compilation = reported(compile(checkedFor(job, output), job.options));
  const codegen::Machine machine = machineFor(job, Purpose::Build);
  plan::Plan plan = planFor(job, std::move(compilation), machine, Purpose::Build);
  codegen::buildExecutable(plan, machine, job.libraries, output);
  return Success;
}

Status buildLibrary(const Job& job, const fs::path& output) {
  const std::string prefix = prefixFor(output);
  frontend::Result checked = checkedFor(job, output);
  const Interface interface = checked.program ? returnResults(checked, {}) : Interface();
  Compilation compilation = reported(compile(std::move(checked), job.options));
  const codegen::Machine machine = machineFor(job, Purpose::Build);
  plan::Plan plan = planFor(job, std::move(compilation), machine, Purpose::Build);

  const fs::path headerPath = output.parent_path() / (prefix + ".h");
  const std::string text = headerFor(prefix, interface);
  if (std::string line;
      headerPath == output || (std::getline(std::ifstream(headerPath), line) && !text.starts_with(line + "\n")))
    throw UsageError(fmt::format("the header would replace '{}', which tlc did not write; choose another name with -o",
                                 headerPath.string()));
  files::StagedFile header(headerPath);
  header.write(text);
  header.finish();
  header.seal();
  codegen::buildLibrary(plan, machine, job.libraries, prefix, output);
  header.replace();
  return Success;
}

} // namespace

Action declareBuild(Arguments& arguments) {
  arguments.addProgram();
  arguments.addCompiling();
  arguments.addLibraries();
  const bool& isLibrary = arguments.addFlag("--library", "Write a shared library, and its C header beside it");
  const std::string& output = arguments.addText("-o", "FILE", "The output; for NAME.tl, by default NAME or libNAME.so");
  return [&job = arguments.job, &isLibrary, &output] {
    const std::string name = job.source.stem().string();
    return isLibrary ? buildLibrary(job, output.empty() ? "lib" + name + ".so" : output)
                     : buildExecutable(job, output.empty() ? name : output);
  };
}

} // namespace tl::driver
