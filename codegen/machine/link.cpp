#include "codegen/machine/link.h"

#include "codegen/machine/library.h"
#include "codegen/machine/load.h"
#include "runtime/training/interrupts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <cstring>
#include <fstream>

namespace tl::codegen {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

std::runtime_error cannotWrite(const fs::path& path, const std::string& why) {
  return std::runtime_error("cannot write '" + path.string() + "': " + why);
}

/// A folder beside the output, so that the result moves into place in one step.
class Scratch {
public:
  explicit Scratch(const fs::path& output) {
    std::string name = (fs::absolute(output).parent_path() / ".tlc-XXXXXX").string();
    if (!mkdtemp(name.data()))
      throw cannotWrite(output, std::strerror(errno));
    folder = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::string operator/(const std::string& name) const { return (folder / name).string(); }

private:
  /// Ctrl-C ends the linker at once, and this process when the folder is gone.
  training::HeldInterrupts interrupts;
  fs::path folder;
};

void addLinkerChoice(Arguments& arguments) {
  auto lld = llvm::sys::findProgramByName("ld.lld");
  if (!lld)
    lld = llvm::sys::findProgramByName("ld.lld", {TLC_LLVM_TOOLS});
  if (lld)
    arguments.insert(arguments.end(), {"-B" + fs::path(*lld).parent_path().string(), "-fuse-ld=lld"});
}

std::string archive(llvm::StringRef name) {
  const fs::path path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/tlc" / name.str();
  if (!fs::exists(path))
    throw std::runtime_error("this installation of tlc lacks '" + path.string() + "'");
  return path.string();
}

void addLibrary(Arguments& arguments, const std::string& library) {
  if (!isLibraryPath(library)) {
    arguments.push_back("-l" + library);
    return;
  }
  fs::path path = fs::absolute(library);
  arguments.insert(arguments.end(), {path.string(), "-Xlinker", "-rpath=" + path.parent_path().string()});
}

void runLinker(const Arguments& arguments, const std::string& logPath) {
  auto driver = llvm::sys::findProgramByName(arguments.front());
  if (!driver)
    throw std::runtime_error("building needs '" + arguments.front() + "', which is not on the PATH");
  std::vector<llvm::StringRef> words(arguments.begin(), arguments.end());
  std::optional<llvm::StringRef> streams[] = {"", logPath, logPath};
  std::string complaint;
  if (llvm::sys::ExecuteAndWait(*driver, words, std::nullopt, streams, 0, 0, &complaint) == 0)
    return;
  if (auto log = llvm::MemoryBuffer::getFile(logPath))
    complaint += (*log)->getBuffer().rtrim();
  llvm::SmallVector<llvm::StringRef> match;
  if (llvm::Regex("undefined (symbol: |reference to `)([A-Za-z0-9_]+)['\n]").match(complaint, &match))
    throw UnresolvedSymbol(match[2].str());
  throw std::runtime_error("linking failed:\n" + complaint);
}

void write(const std::string& path, const std::string& bytes, const fs::path& output) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    throw cannotWrite(output, std::strerror(errno));
}

/// `start` is the archive that calls the program, and `last` follows the runtime's archives.
void link(const Scratch& scratch, const std::vector<std::string>& objects, const std::vector<std::string>& libraries,
          const char* start, const Arguments& last, const fs::path& output) {
  if (fs::exists(output) && !fs::is_regular_file(output))
    throw cannotWrite(output, "it is not a regular file");
  Arguments arguments{"c++",
                      "-o",
                      scratch / "program",
                      "-static-libstdc++",
                      "-static-libgcc",
                      "-pthread",
                      "-Wl,--gc-sections",
                      "-Wl,--as-needed"};
  if (std::strlen(TLC_SANITIZERS) > 0)
    arguments.emplace_back("-fsanitize=" TLC_SANITIZERS);
  addLinkerChoice(arguments);
  for (size_t index = 0; index < objects.size(); ++index)
    write(arguments.emplace_back(scratch / (std::to_string(index) + ".o")), objects[index], output);
  for (const std::string& library : libraries)
    addLibrary(arguments, library);
  arguments.push_back(archive(start));
  for (llvm::StringRef name : llvm::split(TLC_RUNTIME_ARCHIVES, ','))
    arguments.push_back(archive(name));
  arguments.insert(arguments.end(), last.begin(), last.end());
  runLinker(arguments, scratch / "log");
  if (training::HeldInterrupts::isPending())
    throw cannotWrite(output, "interrupted");

  std::error_code error;
  fs::rename(scratch / "program", output, error);
  if (error)
    throw cannotWrite(output, error.message());
}

} // namespace

void linkExecutable(const std::vector<std::string>& objects, const std::vector<std::string>& libraries,
                    const fs::path& output) {
  // A fixed address leaves the loader less to do at each start.
  link(Scratch(output), objects, libraries, "libtl_start.a", {archive("libre2.a"), "-no-pie"}, output);
}

void linkLibrary(const std::vector<std::string>& objects, const std::vector<std::string>& libraries,
                 const std::string& prefix, bool matchesPatterns, const fs::path& output) {
  const Scratch scratch(output);
  Arguments last{"-shared",  "-Wl,-z,defs",
                 "-Xlinker", "-soname=" + output.filename().string(),
                 "-Xlinker", "--version-script=" + scratch / "exports"};
  std::string exports;
  for (const std::string function : {"_new", "_free", "_error", "_bind", "_run", "_result"}) {
    exports += prefix + function + ";";
    last.push_back("-Wl,-u,tl_program" + function);
    if (prefix != "tl_program")
      last.push_back("-Wl,--defsym," + prefix + function + "=tl_program" + function);
  }
  write(scratch / "exports", "{ global: " + exports + " local: *; };", output);
  // RE2's archive, as Debian builds it, is not position-independent.
  if (matchesPatterns)
    last.emplace_back("-l:" TLC_RE2_SONAME);
  link(scratch, objects, libraries, "libtl_library.a", last, output);
}

void addProcessorCheck(llvm::Module& module, const Machine& machine) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* check = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                       llvm::Function::InternalLinkage, "tl.check_processor", module);
  // The check itself must run on any processor.
  check->addFnAttr("target-cpu", llvm::StringRef(module.getTargetTriple()).starts_with("x86") ? "x86-64" : "generic");
  check->addFnAttr("target-features", "");
  check->addFnAttr(llvm::Attribute::Cold);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", check));
  builder.CreateCall(module.getOrInsertFunction("tl_require_features", builder.getVoidTy(), builder.getPtrTy()),
                     builder.CreateGlobalString(llvm::join(machine.features(), ",")));
  builder.CreateRetVoid();
  constexpr int earliestUserPriority = 101;
  llvm::appendToGlobalCtors(module, check, earliestUserPriority);
}

} // namespace tl::codegen
