#include "runtime/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace tl::runtime {
namespace {

struct Line {
  Usage usage;
  std::string what;
};

double millisecondsOf(const Usage& usage) {
  return std::chrono::duration<double, std::milli>(usage.time).count();
}

/// By site. Threads work on their keys side by side, so that time is taken off the relations' `storing`.
std::vector<Usage> usageOfKernels(const Session& session, std::vector<Usage>& storing) {
  std::vector<Usage> kernels = session.siteUsage;
  for (size_t site = 0; site < kernels.size(); ++site) {
    RuleUsage all;
    for (const Worker& worker : session.workers)
      if (!worker.rules.empty()) {
        const RuleUsage& own = worker.rules[site];
        all = {std::max(all.time, own.time), all.rounds + own.rounds, all.tuples + own.tuples,
               all.isForKey || own.isForKey};
      }
    kernels[site].time += all.time;
    kernels[site].calls += all.rounds;
    kernels[site].tuples += all.tuples;
    if (Usage& relation = storing[session.manifest.sites[site].tensor]; all.isForKey)
      relation.time -= std::min(relation.time, all.time);
  }
  return kernels;
}

/// A line for each tensor that an equation of the source has become, such as its parts and its gradients.
std::vector<Line> linesOfEquations(const Session& session, const std::vector<Usage>& kernels) {
  const Manifest& manifest = session.manifest;
  std::vector<uint64_t> found(manifest.tensors.size());
  for (size_t site = 0; site < kernels.size(); ++site)
    found[manifest.sites[site].tensor] += kernels[site].tuples;
  std::map<std::string, Usage> byName;
  for (size_t site = 0; site < kernels.size(); ++site) {
    const Usage& kernel = kernels[site];
    const uint32_t tensor = manifest.sites[site].tensor;
    Usage& usage = byName[fmt::format("{} at {}", manifest.tensors[tensor].name, manifest.sites[site].place)];
    usage.time += kernel.time;
    usage.calls = std::max(usage.calls, kernel.calls);
    if (kernel.tuples != 0) {
      // Two rules, or two threads, may find one tuple in the same round. They share it.
      const double share = double(kernel.tuples) / double(found[tensor]);
      usage.tuples += uint64_t(std::llround(share * double(session.tensorUsage[tensor].tuples)));
      usage.bytes += uint64_t(share * double(session.tensorUsage[tensor].bytes));
    }
  }
  std::vector<Line> lines;
  for (const auto& [name, usage] : byName)
    lines.push_back({usage, name});
  return lines;
}

} // namespace

std::string describeBytes(double bytes) {
  constexpr std::array units{"B", "KB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

void printProfile(const Session& session) {
  const Manifest& manifest = session.manifest;
  std::vector<Usage> storing = session.tensorUsage;
  std::vector<Line> lines = linesOfEquations(session, usageOfKernels(session, storing));
  lines.insert(lines.end(), {{session.loading, "reading inputs"}, {session.writing, "writing results"}});
  for (size_t tensor = 0; tensor < manifest.tensors.size(); ++tensor)
    lines.push_back({storing[tensor], "storing " + manifest.tensors[tensor].name});
  std::erase_if(lines, [](const Line& line) { return line.usage.calls == 0 && line.usage.tuples <= 1; });
  std::ranges::stable_sort(lines, std::greater(), [](const Line& line) { return line.usage.time; });
  fmt::print(stderr, "{:>10} {:>9} {:>11} {:>9}\n", "ms", "rounds", "elements", "storage");
  for (const auto& [usage, what] : lines)
    fmt::print(stderr, "{:10.3f} {:9} {:>11} {:>9}  {}\n", millisecondsOf(usage), usage.calls,
               usage.tuples != 0 ? fmt::to_string(usage.tuples) : "",
               usage.bytes != 0 ? describeBytes(double(usage.bytes)) : "", what);
}

} // namespace tl::runtime
