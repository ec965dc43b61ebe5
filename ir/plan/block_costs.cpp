#include "ir/plan/block_costs.h"

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

// Times are in nanoseconds of one core.
constexpr double forkAndJoin = 2000;
constexpr double callInBlock = 30;
constexpr double skippedTuple = 2;

/// For each byte, when a thread goes back and forth over this many.
double costOfTraffic(double bytes) {
  const auto beyond = [&](double fits, double spills) {
    return std::clamp((bytes - fits) / (spills - fits), 0.0, 1.0);
  };
  return 0.005 + 0.02 * beyond(500e3, 2e6) + 0.045 * beyond(8e6, 16e6);
}

class Costs {
public:
  Costs(const Context& context, const Region& region) : context(context), region(region) {
    std::map<TensorId, double> written;
    for (const Member& member : region.members) {
      const Part& part = *member.part;
      work += part.work * part.runs;
      if (!member.reduces)
        written[part.target()] = bytesOf(context, part.touches.front(), part.clocks) * part.runs;
      double bytes = 0;
      for (const Touch& touch : part.touches)
        bytes += isBlocked(member, touch) ? bytesOf(context, touch, part.clocks) : 0;
      widest = std::max(widest, bytes);
    }
    for (const auto& [tensor, bytes] : written) {
      const double stored = context.catalogue.layouts.at(tensor).window != 0 ? 0 : bytes;
      footprint += stored;
      sharedBytes += region.own.contains(tensor) ? 0 : bytes;
      unstored += region.own.contains(tensor) ? stored : 0;
    }
    footprint = std::max(footprint, widest);
  }

  /// With the sizes that the axes have now.
  double gain() const {
    const double blocks = blocksIn(context, region.axes);
    std::vector<BlockAxis> parallel = region.axes;
    std::erase_if(parallel, [](const BlockAxis& axis) { return axis.isSerial; });
    const double shares = blocksIn(context, parallel);
    const double blockBytes = widest / blocks / (shares < 2 ? 2 : 1);
    const double saved = costOfTraffic(footprint / 2) - costOfTraffic(blockBytes);
    // Threads that share each kernel pass its results from cache to cache.
    double gain = shares < 2 ? -0.08 * work : -forkAndJoin - work * (std::fmod(shares, 2) + 0.1) / shares;
    gain -= saved * sharedBytes + work * idleShareOfLastBlock() / 2;
    for (const Member& member : region.members) {
      const Part& part = *member.part;
      double each = std::min(part.work, forkAndJoin) - blocks * callInBlock -
                    costOfSkipping(context, region, member) * blocks - costOfRereading(member);
      each -= shares < 2 ? blocks * std::min(part.work / blocks, forkAndJoin) : 0;
      for (const Touch& touch : part.touches)
        if (region.modes.contains(touch.tensor) && isBlocked(member, touch))
          each += saved * bytesOf(context, touch, part.clocks);
      gain += each * part.runs;
    }
    constexpr double movedByte = 0.1;
    for (const auto& [tensor, modes] : region.modes)
      if (context.splitParameters.contains(tensor) && shares >= 2 && modes.size() == 1 &&
          modes.back() == context.catalogue.layouts.at(tensor).modes.size() - 1)
        gain += movedByte * context.catalogue.elements(tensor) * context.program.precision / 8;
    // Memory counts for itself once it is large, and fresh pages take time.
    constexpr double largeBytes = 64e6;
    constexpr double freshByte = 0.15;
    return gain + freshByte * unstored * (1 - 2 / std::max(blocks, 2.0)) *
                      (unstored > largeBytes ? 1 : 1 / std::max(context.repetitions, 8.0));
  }

  double work = 0;
  double widest = 0;

private:
  static bool isBlocked(const Member& member, const Touch& touch) {
    return std::ranges::count(touch.byMode, member.elements.back()) != 0;
  }

  /// A short last block leaves tiles part empty, and a thread idle.
  double idleShareOfLastBlock() const {
    const BlockAxis& axis = region.axes.back();
    return 1 - context.catalogue.elements(axis.relation) / (blocksIn(context, {axis}) * double(axis.size));
  }

  /// What lacks the last axis is fetched, and perhaps packed, for the rows of each block.
  double costOfRereading(const Member& member) const {
    const Part& part = *member.part;
    const Touch& target = part.touches.front();
    const std::vector<Mode>& modes = context.catalogue.layouts.at(target.tensor).modes;
    const double length = context.catalogue.elements(region.axes.back().relation);
    const double size = std::min(length, double(region.axes.back().size));
    double worst = 0;
    for (const Touch& touch : part.touches) {
      double bytes = bytesOf(context, touch, part.clocks);
      IndexSet used;
      for (const Exprs& indices : touch.byMode)
        used = used | freeIndices(indices);
      for (size_t axis = 0; axis + 1 < region.axes.size(); ++axis)
        if (overlaps(used, freeIndices(member.elements[axis])))
          bytes /= std::max(1.0, context.catalogue.elements(region.axes[axis].relation));
      double rows = 1;
      for (size_t mode = 0; mode < modes.size(); ++mode)
        if (!isSubset(freeIndices(target.byMode[mode]), used | part.clocks) &&
            std::ranges::count(member.elements, target.byMode[mode]) == 0)
          rows *= std::max(1.0, context.catalogue.elements(modes[mode].relation));
      constexpr double tinyBytes = 2000;
      const double rowsLost = (2.5 + 150 * costOfTraffic(bytes)) * (&touch == &target ? 2 : 1);
      if (!overlaps(used, freeIndices(member.elements.back())) && bytes > tinyBytes)
        worst = std::max(worst, rowsLost / rows * (1 / size - 1 / length));
    }
    return part.work * worst;
  }

  const Context& context;
  const Region& region;
  /// Of the tensors that it writes: all that would be stored, those that others use, and those that need no longer be
  /// stored.
  double footprint = 0, sharedBytes = 0, unstored = 0;
};

/// Lanes that run along the axis need whole registers of it, and threads whole lines of the cache.
int64_t leastSize(const Context& context, const Region& region) {
  int64_t least = 1;
  for (const auto& [tensor, modes] : region.modes)
    if (const size_t rank = context.catalogue.layouts.at(tensor).modes.size(); modes.back() == rank - 1)
      least = std::max<int64_t>(least, rank > region.axes.size() + context.clocks.size() + 1 ? 64 : 8);
  for (const Member& member : region.members)
    for (const Step& step :
         member.part->kernel ? context.plan.kernels[*member.part->kernel].nests.front().steps : std::vector<Step>())
      if (step.tile.lanes > 1 && overlaps(step.binds(), freeIndices(member.elements.back()))) {
        // A map loses nothing by a narrower tile, as long as it is some lines of the cache.
        const bool isMap = context.plan.kernels[member.part->kernel.value_or(0)].nests.size() == 1;
        const int64_t width = isMap ? std::min(step.tile.width(), 64U) : step.tile.width();
        least = std::max<int64_t>(least, member.part->work * member.part->runs > region.work / 20 ? width : 8);
      }
  return least;
}

} // namespace

double costOfSkipping(const Context& context, const Region& region, const Member& member) {
  if (!member.part->kernel)
    return 0;
  const Kernel& kernel = context.plan.kernels[*member.part->kernel];
  IndexSet wanted = freeIndices(member.elements.back());
  double tuples = 1;
  bool skips = false;
  for (const Nest& nest : std::span(kernel.nests).first(member.reduces ? kernel.nests.size() : 1))
    for (const Step& step : nest.steps) {
      const bool isOwnRows = step.kind == Step::Kind::Rows && step.atoms.front()->tensor == region.axes.back().relation;
      const bool isFree = step.kind == Step::Kind::Count || isOwnRows ||
                          (step.kind == Step::Kind::Rows && !overlaps(step.binds(), wanted));
      if (!wanted.empty() && step.isLoop() && !isFree) {
        tuples *= std::max(1.0, step.iterations);
        skips = true;
      }
      wanted = wanted - step.binds();
    }
  return skips ? tuples * skippedTuple : 0;
}

double blocksIn(const Context& context, const std::vector<BlockAxis>& axes) {
  double count = 1;
  for (const BlockAxis& axis : axes)
    count *= std::max(1.0, std::ceil(context.catalogue.elements(axis.relation) / double(axis.size)));
  return count;
}

void chooseBlockSize(const Context& context, Region& region) {
  const Costs costs(context, region);
  region.work = costs.work;
  int64_t& size = region.axes.back().size;
  if (context.options.isEager) {
    size = 2 + int64_t(region.members.size() % 2);
    region.gain = double(region.members.size() + region.own.size() + region.axes.size());
    return;
  }
  // A recurrence whose blocks leave the caches is better cut within each step.
  constexpr double mostBytesForSteps = 8e6;
  const bool hasSteps = std::ranges::any_of(region.members, [](const Member& member) { return member.part->runs > 1; });
  const double length = std::min(context.catalogue.elements(region.axes.back().relation), 1e12);
  int64_t best = 1;
  region.gain = -HUGE_VAL;
  const int64_t least = leastSize(context, region);
  for (int64_t most = least; double(most) < length; most *= 2) {
    // As many blocks as that gives, but of even lengths.
    size = least * int64_t(std::ceil(length / std::ceil(length / double(most)) / double(least)));
    if (const double gain = costs.gain();
        gain > region.gain && (!hasSteps || costs.widest / blocksIn(context, region.axes) < mostBytesForSteps)) {
      region.gain = gain;
      best = size;
    }
  }
  size = best;
}

} // namespace tl::plan
