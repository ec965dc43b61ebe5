#include "ir/plan/regions.h"

#include "ir/layout/facts.h"
#include "ir/passes/overview.h"
#include "ir/plan/block_costs.h"
#include "ir/plan/kernels.h"

#include <algorithm>

namespace tl::plan {
namespace {

/// Blocks take turns only to keep a tensor larger than this out of memory.
constexpr double largeBytes = 4e6;

Touch touchOf(const Context& context, const Expr& access) {
  Touch touch{context.plan.cutModes.contains(access->tensor) ? access->tensor : context.plan.storageOf(access->tensor)};
  for (const Mode& mode : context.catalogue.layouts.at(access->tensor).modes)
    touch.byMode.push_back(mode.select(access->operands));
  return touch;
}

void addTouches(const Context& context, const Expr& expr, std::vector<Touch>& touches) {
  if (isRealAccess(expr))
    touches.push_back(touchOf(context, expr));
  for (const Expr& operand : expr.is(Op::Present) ? expr[0]->operands : expr->operands)
    addTouches(context, operand, touches);
}

/// By the job's own indices, which a kernel hides where it has merged two axes into one loop.
std::vector<Touch> touchesOfJob(const Context& context, const Kernel& kernel, const Job& job) {
  IndexSet own = freeIndices(job.indices) | job.guard->free;
  visit(job.value, [&](const Expr& part) { own = own | part->free; });
  std::vector<Touch> touches = touchesOf(context, kernel);
  const auto isOwn = [&](const Exprs& indices) { return isSubset(freeIndices(indices), own); };
  if (std::ranges::all_of(touches, [&](const Touch& touch) { return std::ranges::all_of(touch.byMode, isOwn); }))
    return touches;
  touches.clear();
  for (const Expr& expr : {context.program.access(job.target, job.indices), job.value, job.guard})
    addTouches(context, expr, touches);
  return touches;
}

Part partOfFill(const Context& context, const Statement& fill) {
  const Job job = jobOfFill(context, fill);
  return {.job = job, .touches = {touchOf(context, context.program.access(fill.tensor, job.indices))}};
}

bool addParts(const Context& context, const Statement& statement, const IndexSet& clocks, double runs, Parts& parts) {
  if (statement.kind == Statement::Kind::Steps) {
    const double steps = context.catalogue.lengthOf({statement.exprs[0], statement.exprs[1]});
    return std::ranges::all_of(statement.body, [&](const Statement& inner) {
      return addParts(context, inner, clocks | IndexSet{statement.clock}, runs * steps, parts);
    });
  }
  if (statement.kind == Statement::Kind::Fill) {
    constexpr double bytesEachNanosecond = 64;
    parts.push_back(partOfFill(context, statement));
    parts.back().work = bytesOf(context, parts.back().touches.front(), clocks) / bytesEachNanosecond;
  } else if (statement.kind == Statement::Kind::Run) {
    const Kernel& kernel = context.plan.kernels[statement.number];
    if (!kernel.job)
      return false;
    parts.push_back({.job = *kernel.job,
                     .kernel = statement.number,
                     .touches = touchesOfJob(context, kernel, *kernel.job),
                     .work = kernel.work});
  } else {
    return false;
  }
  parts.back().clocks = clocks;
  parts.back().runs = runs;
  return true;
}

bool isElement(const Part& part, const Exprs& indices) {
  return !indices.empty() && arePlainIndices(indices) && !overlaps(freeIndices(indices), part.clocks);
}

class Growth {
public:
  /// Members may reduce over the axes from `firstSerial` on.
  Growth(const Context& context, const Segment& segment, const Precedence& precedence, size_t firstSerial,
         const Precedence::Set& refused)
      : context(context), segment(segment), precedence(precedence), firstSerial(firstSerial), refused(refused) {}

  std::optional<Region> from(size_t seed, const Part& part, const std::vector<size_t>& modes) {
    const Touch& target = part.touches.front();
    for (const size_t mode : modes) {
      region.axes.push_back({Index::fresh(target.byMode[mode].front()->index().name, Type::Integer),
                             context.catalogue.layouts.at(target.tensor).modes[mode].relation});
      region.modes[target.tensor].emplace_back(mode);
    }
    for (const Part& each : segment.parts[seed])
      seedWork += each.work * each.runs;
    if (!add(seed))
      return std::nullopt;
    for (bool grew = true; std::exchange(grew, false);)
      for (size_t position = 0; position < segment.statements.size(); ++position)
        if (!region.statements[position] && !refused[position] && isNeighbour(position) &&
            precedence.canGather(Precedence::Set(region.statements).set(position))) {
          refused[position] = !add(position);
          grew = grew || !refused[position];
        }
    return std::move(region);
  }

private:
  bool isNeighbour(size_t position) const {
    return std::ranges::any_of(segment.parts[position], [&](const Part& part) {
      return read.contains(part.target()) ||
             std::ranges::any_of(part.touches, [&](const Touch& touch) { return isBlocked(touch.tensor); });
    });
  }

  bool isBlocked(TensorId tensor) const {
    const auto found = region.modes.find(tensor);
    return found != region.modes.end() && std::ranges::all_of(found->second, &std::optional<size_t>::has_value);
  }

  static std::optional<size_t> modeWith(const Touch& touch, const Exprs& element) {
    const auto found = std::ranges::find(touch.byMode, element);
    return found != touch.byMode.end() ? std::optional(size_t(found - touch.byMode.begin())) : std::nullopt;
  }

  /// From a tensor that it shares with the members: one that they write, or its target, which they read.
  std::vector<Exprs> elementsOf(const Part& part) const {
    std::vector<Exprs> elements;
    for (const Touch& touch : part.touches)
      if (isBlocked(touch.tensor)) {
        for (const std::optional<size_t>& mode : region.modes.at(touch.tensor))
          elements.push_back(touch.byMode[mode.value_or(0)]);
        return elements;
      }
    for (const Member& member : region.members)
      for (const Touch& touch : member.part->touches)
        if (touch.tensor == part.target()) {
          for (const Exprs& element : member.elements) {
            const std::optional<size_t> mode = modeWith(touch, element);
            elements.push_back(mode ? part.touches.front().byMode[*mode] : Exprs());
          }
          return elements;
        }
    return elements;
  }

  bool isSameRange(TensorId a, TensorId b) const {
    const Interval* first = context.program[a].interval();
    const Interval* second = context.program[b].interval();
    return a == b ||
           (first != nullptr && second != nullptr && first->begin == second->begin && first->end == second->end);
  }

  /// The blocks must cover all that it reduces, and what follows the reduction must not need them.
  bool canReduce(const Part& part, const BlockAxis& axis, const Exprs& element) const {
    const IndexSet indices = freeIndices(element);
    const std::optional<Expr> reduction = reductionOver(part, indices);
    if (part.clocks != context.clocks || part.target() != part.job.target ||
        overlaps(freeIndices(part.job.indices), indices) || (!reduction && !isSubset(indices, part.job.guard->free)))
      return false;
    const Expr guard = reduction ? part.job.guard * context.catalogue.presence((*reduction)[0]) : part.job.guard;
    return Facts(Facts(context.catalogue), guard).implies(context.catalogue.presenceAt(axis.relation, element));
  }

  bool place(const Part& part, std::vector<Exprs> elements) {
    Member member{&part, std::move(elements)};
    const Touch& target = part.touches.front();
    std::vector<std::optional<size_t>> modes;
    for (size_t axis = 0; axis < region.axes.size(); ++axis) {
      const Exprs& element = member.elements[axis];
      if (!isElement(part, element))
        return false;
      const std::optional<size_t> mode = modes.emplace_back(modeWith(target, element));
      if (mode ? !isSameRange(context.catalogue.layouts.at(target.tensor).modes[*mode].relation,
                              region.axes[axis].relation)
               : axis < firstSerial || !canReduce(part, region.axes[axis], element))
        return false;
      member.reduces = member.reduces || !mode;
    }
    if (region.modes.try_emplace(target.tensor, modes).first->second != modes)
      return false;
    constexpr double mostSkipped = 0.01;
    const bool isCheap =
        context.options.isEager || costOfSkipping(context, region, member) * part.runs < mostSkipped * seedWork + 500;
    region.members.push_back(std::move(member));
    return isCheap;
  }

  /// Within a recurrence, a part may learn its indices only from a later one.
  bool placeAll(const Parts& parts) {
    std::vector<bool> isPlaced(parts.size());
    for (bool grew = true; std::exchange(grew, false);)
      for (size_t position = 0; position < parts.size(); ++position)
        if (std::vector<Exprs> elements = isPlaced[position] ? std::vector<Exprs>() : elementsOf(parts[position]);
            !elements.empty()) {
          if (!place(parts[position], std::move(elements)))
            return false;
          isPlaced[position] = grew = true;
        }
    return std::ranges::count(isPlaced, false) == 0;
  }

  bool add(size_t position) {
    const size_t count = region.members.size();
    const Parts& parts = segment.parts[position];
    std::set<TensorId> fresh;
    for (const Part& part : parts)
      if (!region.modes.contains(part.target()))
        fresh.insert(part.target());
    bool fits = placeAll(parts);
    for (size_t number = 0; fits && number < region.members.size(); ++number)
      for (const Member& member = region.members[number]; const Touch& touch : member.part->touches)
        fits = fits && ((number < count && !fresh.contains(touch.tensor)) || region.confines(member, touch));
    if (!fits) {
      region.members.resize(count);
      std::erase_if(region.modes, [&](const auto& entry) { return fresh.contains(entry.first); });
      return false;
    }
    region.statements.set(position);
    for (const Part& part : parts) {
      for (const Touch& touch : part.touches)
        read.insert(touch.tensor);
      for (size_t axis = 0; axis < region.axes.size(); ++axis)
        region.axes[axis].isSerial = region.axes[axis].isSerial || !region.modes.at(part.target())[axis];
    }
    return true;
  }

  const Context& context;
  const Segment& segment;
  const Precedence& precedence;
  const size_t firstSerial;
  Region region;
  double seedWork = 0;
  Precedence::Set refused;
  std::set<TensorId> read;
};

/// Within a recurrence, each touch must also be of the slice that the same step writes.
void findOwnTensors(const Context& context, const Segment& segment, const Users& users, Region& region) {
  std::set<uint32_t> kernels;
  for (const Member& member : region.members)
    if (member.part->kernel)
      kernels.insert(*member.part->kernel);
  for (const auto& [tensor, modes] : region.modes)
    if (std::ranges::all_of(modes, &std::optional<size_t>::has_value) && users.contains(tensor) &&
        std::ranges::includes(kernels, users.at(tensor)))
      region.own.insert(tensor);
  for (size_t position = 0; position < segment.statements.size(); ++position)
    if (!region.statements[position] && segment.statements[position].kind == Statement::Kind::Fill)
      region.own.erase(segment.statements[position].tensor);
  std::map<TensorId, const Touch*> firstTouches;
  for (const Member& member : region.members)
    for (const Touch& touch : member.part->touches)
      for (size_t mode = 0; mode < touch.byMode.size(); ++mode)
        if (const Exprs& first = firstTouches.try_emplace(touch.tensor, &touch).first->second->byMode[mode];
            first != touch.byMode[mode] &&
            overlaps(freeIndices(first) | freeIndices(touch.byMode[mode]), context.clocks))
          region.own.erase(touch.tensor);
}

/// The statements that start a large tensor from small ones and must store it. They are better with its readers.
Precedence::Set straysIn(const Context& context, const Segment& segment, const Region& region, const Part& seed) {
  const double large = std::max(largeBytes, bytesOf(context, seed.touches.front(), seed.clocks) / 8);
  const auto isLarge = [&](const Part& part, const Touch& touch) {
    return bytesOf(context, touch, part.clocks) > large;
  };
  std::set<TensorId> linked{seed.target()};
  for (size_t before = 0; std::exchange(before, linked.size()) != linked.size();)
    for (const Member& member : region.members)
      if (std::ranges::any_of(member.part->touches, [&](const Touch& touch) { return linked.contains(touch.tensor); }))
        for (const Touch& touch : member.part->touches)
          if (region.modes.contains(touch.tensor) && isLarge(*member.part, touch))
            linked.insert(touch.tensor);
  Precedence::Set strays;
  for (size_t position = 0; position < segment.parts.size(); ++position)
    strays[position] =
        region.statements[position] && std::ranges::all_of(segment.parts[position], [&](const Part& part) {
          return isLarge(part, part.touches.front()) && !linked.contains(part.target()) &&
                 !region.own.contains(part.target());
        });
  return strays;
}

/// Each mode alone, and the first two or three together.
std::vector<std::vector<size_t>> choicesOfModes(const Part& part) {
  constexpr size_t mostAxes = 3;
  std::vector<std::vector<size_t>> choices;
  std::vector<size_t> leading;
  const std::vector<Exprs>& byMode = part.touches.front().byMode;
  for (size_t mode = 0; mode < byMode.size() && leading.size() <= mostAxes; ++mode)
    if (isElement(part, byMode[mode]) && std::ranges::count(byMode, byMode[mode]) == 1) {
      choices.push_back({mode});
      leading.push_back(mode);
      if (leading.size() > 1 && leading.size() <= mostAxes && mode + 1 < byMode.size())
        choices.push_back(leading);
    }
  return choices;
}

} // namespace

std::vector<Touch> touchesOf(const Context& context, const Kernel& kernel) {
  std::vector<Touch> touches{touchOf(context, kernel.target)};
  std::set<Expr> seen;
  for (const Nest& nest : kernel.nests)
    visit(nest, 0, [&](const Expr& part) {
      if (isRealAccess(part) && seen.insert(access(part->tensor, Type::Real, part->operands)).second)
        touches.push_back(touchOf(context, part));
    });
  for (const Expr& operand : kernel.target->operands)
    visit(operand, [&](const Expr& part) {
      if (isRealAccess(part))
        touches.push_back(touchOf(context, part));
    });
  return touches;
}

Job jobOfFill(const Context& context, const Statement& fill) {
  const Layout& layout = context.catalogue.layouts.at(fill.tensor);
  const Exprs indices = context.program.freshIndices(fill.tensor);
  Job job{fill.tensor, indices, context.catalogue.inModes(layout, indices), real(fill.value),
          context.program[fill.tensor].location};
  for (size_t level = 0; level < fill.exprs.size(); ++level)
    job = atSlice(job, layout.modes[level].axes.front(), fill.exprs[level]);
  return job;
}

Parts partsOf(const Context& context, const Statement& statement) {
  Parts parts;
  return addParts(context, statement, context.clocks, 1, parts) ? parts : Parts();
}

double bytesOf(const Context& context, const Touch& touch, const IndexSet& clocks) {
  double bytes = context.program.precision / 8.0;
  const std::vector<Mode>& modes = context.catalogue.layouts.at(touch.tensor).modes;
  for (size_t mode = 0; mode < modes.size(); ++mode)
    bytes *= isSubset(freeIndices(touch.byMode[mode]), clocks) ? 1 : context.catalogue.elements(modes[mode].relation);
  return bytes;
}

bool Region::confines(const Member& member, const Touch& touch) const {
  const auto found = modes.find(touch.tensor);
  for (size_t axis = 0; found != modes.end() && axis < axes.size(); ++axis)
    if (const std::optional<size_t> mode = found->second[axis];
        mode ? touch.byMode[*mode] != member.elements[axis] : &touch != member.part->touches.data())
      return false;
  return true;
}

std::optional<Expr> reductionOver(const Part& part, const IndexSet& elements) {
  const Job& job = part.job;
  std::optional<Expr> found;
  size_t count = 0;
  visit(job.value, [&](const Expr& each) {
    count += each.is(Op::Reduce) ? 1 : 0;
    if (each.is(Op::Reduce) && isSubset(elements, {each->indices.begin(), each->indices.end()}))
      found = each;
  });
  Exprs head = job.indices;
  std::erase_if(head, [&](const Expr& index) { return !index->free.empty() && isSubset(index->free, part.clocks); });
  const bool isOnlyReduction =
      count == 1 && isSubset(job.guard->free | job.value->free, freeIndices(head) | part.clocks);
  return isOnlyReduction && arePlainIndices(head) && !mayFault(job.value) ? found : std::nullopt;
}

std::optional<Region> bestRegion(const Context& context, const Segment& segment, const Precedence& precedence,
                                 const Users& users, size_t seed, const Part& part) {
  const bool mayTakeTurns = context.options.isEager || bytesOf(context, part.touches.front(), part.clocks) > largeBytes;
  std::optional<Region> best;
  for (const std::vector<size_t>& modes : choicesOfModes(part))
    for (const size_t firstSerial :
         mayTakeTurns ? std::set<size_t>{0, modes.size() - 1, modes.size()} : std::set{modes.size()})
      for (Precedence::Set refused;;) {
        std::optional<Region> region =
            Growth(context, segment, precedence, firstSerial, refused).from(seed, part, modes);
        if (!region)
          break;
        findOwnTensors(context, segment, users, *region);
        const Precedence::Set strays = straysIn(context, segment, *region, part);
        refused |= strays;
        if (strays.any())
          continue;
        chooseBlockSize(context, *region);
        if (!best || region->gain > best->gain)
          best = std::move(region);
        break;
      }
  return best;
}

} // namespace tl::plan
