#include "codegen/backend.h"

#include "codegen/control.h"
#include "codegen/machine/link.h"
#include "runtime/session.h"

#include <llvm/ADT/StringExtras.h>

namespace tl::codegen {
namespace {

/// More units than threads, so that they finish together.
std::deque<Unit> generateForThreads(plan::Plan& plan, const Machine& machine) {
  const size_t kernels = size_t(std::ranges::count(plan.kernels, false, &plan::Kernel::isSlight));
  return generate(plan, machine, unsigned(std::clamp<size_t>(kernels, 1, availableCores() * (kernels > 16 ? 2 : 1))),
                  false);
}

std::vector<std::string> compile(const std::deque<Unit>& units, const Machine& machine) {
  std::vector<llvm::Module*> modules;
  for (auto unit = units.rbegin(); unit != units.rend(); ++unit)
    if (!unit->module->empty())
      modules.push_back(unit->module.get());
  return machine.compile(modules, availableCores());
}

void defineConstant(llvm::Module& module, const char* name, llvm::Constant* value) {
  auto* global = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, value->getType()));
  global->setInitializer(value);
  global->setConstant(true);
}

void defineManifest(llvm::Module& module, const runtime::Manifest& manifest) {
  const std::vector<uint8_t> bytes = runtime::encode(manifest);
  defineConstant(module, "tlManifest", llvm::ConstantDataArray::get(module.getContext(), bytes));
  defineConstant(module, "tlManifestSize",
                 llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), bytes.size()));
}

} // namespace

LoadedProgram load(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries) {
#define TL_ADDRESS(name) {#name, reinterpret_cast<void*>(&runtime::name)},
  LoadedCode code(compile(generateForThreads(plan, machine), machine), {TL_FOR_EACH_RUNTIME_CALL(TL_ADDRESS)},
                  libraries);
#undef TL_ADDRESS
  const auto entry = reinterpret_cast<runtime::Routine>(code.find(entryName));
  return {std::move(code), entry};
}

int runInMemory(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                const runtime::Options& options) {
  const LoadedProgram program = load(plan, machine, libraries);
  return runtime::runAndReport(plan.manifest, program.entry, options);
}

void buildExecutable(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                     const std::filesystem::path& output) {
  const std::deque<Unit> units = generateForThreads(plan, machine);
  llvm::Module& module = *units.front().module;
  defineManifest(module, plan.manifest);
  addProcessorCheck(module, machine);
  linkExecutable(compile(units, machine), libraries, output);
}

void buildLibrary(plan::Plan& plan, const Machine& machine, const std::vector<std::string>& libraries,
                  const std::string& prefix, const std::filesystem::path& output) {
  const std::deque<Unit> units = generateForThreads(plan, machine);
  llvm::Module& module = *units.front().module;
  defineManifest(module, plan.manifest);
  defineConstant(module, "tlFeatures",
                 llvm::ConstantDataArray::getString(module.getContext(), llvm::join(machine.features(), ",")));
  linkLibrary(compile(units, machine), libraries, prefix, !plan.manifest.patterns.empty(), output);
}

std::string printLlvm(plan::Plan& plan, const Machine& machine) {
  const std::deque<Unit> units = generate(plan, machine, 0, true);
  machine.optimise(*units.front().module);
  std::string text;
  llvm::raw_string_ostream(text) << *units.front().module;
  return text;
}

std::string printAssembly(plan::Plan& plan, const Machine& machine) {
  const std::deque<Unit> units = generate(plan, machine, 0, false);
  machine.optimise(*units.front().module);
  return machine.assembly(*units.front().module);
}

} // namespace tl::codegen
