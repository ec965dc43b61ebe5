#include "driver/compile.h"

#include <fmt/format.h>

#include <algorithm>

namespace tl::driver {
namespace {

std::vector<std::string> inputNamesOf(const ir::Program& program) {
  std::vector<std::string> names;
  for (const ir::Tensor& tensor : program.tensors)
    if (const auto* input = std::get_if<ir::Input>(&tensor.source);
        input != nullptr && std::ranges::find(names, input->file.tensorName) == names.end())
      names.push_back(input->file.tensorName);
  return names;
}

ir::Surveys surveyInputs(const ir::Program& program, const CompileOptions& options) {
  ir::Surveys surveys;
  for (const ir::TensorId id : program.ids()) {
    const ir::Tensor& tensor = program[id];
    const auto* input = std::get_if<ir::Input>(&tensor.source);
    if (!input)
      continue;
    if (const auto given = options.given.find(input->file.tensorName); given != options.given.end()) {
      if (given->second.distinct.size() == tensor.rank())
        surveys.emplace(id, given->second);
    } else if (auto survey =
                   files::survey(options.inputs.pathOf(input->file), input->file, tensor.rank(), !tensor.isRelation)) {
      surveys.emplace(id, std::move(*survey));
    }
  }
  return surveys;
}

} // namespace

Compilation compile(const std::filesystem::path& source, const CompileOptions& options) {
  return compile(frontend::compileFile(source, options.language), options);
}

Compilation compile(frontend::Result checked, const CompileOptions& options) {
  Compilation result{std::move(checked.program), {}, std::move(checked.diagnostics), checked.analysis};
  if (!result.program)
    return result;
  result.inputNames = inputNamesOf(*result.program);
  for (const auto& entry : options.inputs.files)
    if (std::ranges::find(result.inputNames, entry.first) == result.inputNames.end())
      throw UsageError(fmt::format("--input: the program reads no tensor '{}' from a file", entry.first));
  if (options.passes.stopAt == ir::Stage::Optimised)
    result.surveys = surveyInputs(*result.program, options);
  try {
    ir::runPasses(*result.program, result.surveys, options.passes);
  } catch (const ir::ProgramError& error) {
    result.diagnostics += frontend::render(error, *checked.analysis, options.language.colour);
    result.program.reset();
  }
  return result;
}

} // namespace tl::driver
