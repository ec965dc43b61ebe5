#include "driver/embedding/header.h"

#include "driver/compile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tl::driver {
namespace {

constexpr std::string_view model =
#include "tl_program.h.inc"
    ;

void replaceAll(std::string& text, std::string_view old, std::string_view replacement) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
}

std::string listed(const char* title, const std::vector<Port>& ports) {
  std::string text = ports.empty() ? "" : fmt::format("/* {}\n", title);
  for (const Port& port : ports) {
    std::vector<std::string> axes;
    for (const bool isSymbol : port.axisIsSymbol)
      axes.push_back(fmt::format("{}: {}", port.indexNames.at(axes.size()), isSymbol ? "symbol" : "int"));
    const char* form = port.isArray ? "an array" : port.isRelation ? "rows" : "rows with values";
    std::string line = fmt::format("{:?}: {} of ({})", port.name, form, fmt::join(axes, ", "));
    line += port.path.empty() ? "" : fmt::format(", or else read from {:?}", port.path);
    // A name cannot end the comment, nor start another.
    replaceAll(line, "*", "\\052");
    text += fmt::format(" *   {}\n", line);
  }
  return ports.empty() ? text : text + " */\n";
}

} // namespace

std::string prefixFor(const std::filesystem::path& library) {
  std::string name = library.filename().string();
  name = name.substr(0, name.find('.'));
  name.erase(0, name.starts_with("lib") ? 3 : 0);
  std::ranges::replace(name, '-', '_');
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, isPlain))
    throw UsageError(fmt::format("a library's functions start with its name, but '{}' is no name in C; choose one "
                                 "with -o libNAME.so",
                                 name));
  return name;
}

std::string headerFor(const std::string& prefix, const Interface& interface) {
  std::string text(model);
  std::string guard = prefix;
  std::ranges::transform(guard, guard.begin(), [](unsigned char letter) { return std::toupper(letter); });
  replaceAll(text, "typedef double", interface.precision == 32 ? "typedef float" : "typedef double");
  replaceAll(text, "tl_program", prefix);
  replaceAll(text, "TL_PROGRAM_H", fmt::format("TL_LIBRARY_{}_H", guard));
  return text.insert(text.find("#ifndef"), listed("Inputs:", interface.inputs) + listed("Results:", interface.results));
}

} // namespace tl::driver
