#include "ir/plan/blocks.h"

#include "ir/plan/block_kernels.h"
#include "ir/plan/units.h"

#include <algorithm>

namespace tl::plan {
namespace {

using Kind = Statement::Kind;

Users findUsers(const Context& context, const std::set<TensorId>& kept) {
  Users users;
  const auto pin = [&](TensorId tensor) { users[tensor].insert(runtime::none); };
  std::ranges::for_each(kept, pin);
  for (const auto& [tensor, other] : context.plan.overwrites)
    std::ranges::for_each(std::array{tensor, other}, pin);
  visit(context.plan.statements, [&](const Statement& statement) {
    std::ranges::for_each(statement.tensors, pin);
    std::ranges::for_each(statement.partners, pin);
    if (statement.kind == Kind::Primitive)
      pin(statement.tensor);
    for (const Expr& expr : statement.exprs)
      visit(expr, [&](const Expr& part) {
        if (part.is(Op::Access))
          pin(part->tensor);
      });
    if (statement.kind == Kind::Run || (statement.kind == Kind::Steps && statement.number != runtime::none))
      for (const TensorId tensor : effectsOf(context, context.plan.kernels[statement.number]).reads)
        users[tensor].insert(statement.number);
  });
  return users;
}

class Blocker {
public:
  Blocker(Context& context, Users users, std::set<TensorId>& needed)
      : context(context), users(std::move(users)), needed(needed) {}

  void rewrite(Statements& statements) {
    Statements done;
    Segment segment;
    const auto flush = [&] {
      cut(segment);
      append(done, std::exchange(segment, {}).statements);
    };
    for (Statement& statement : statements) {
      Effects effects = effectsOf(context, statement);
      // A fill stays with the kernels that add to it.
      const bool isFull =
          segment.statements.size() >= Precedence::mostStatements / 2 && statement.kind == Kind::Allocate;
      if (effects.isBarrier || isFull)
        flush();
      if (effects.isBarrier)
        done.push_back(std::move(statement));
      else
        add(segment, std::move(statement), std::move(effects));
    }
    flush();
    statements = std::move(done);
    std::ranges::for_each(statements, [this](Statement& statement) { descend(statement); });
  }

  /// Those that now have a block in their place somewhere.
  std::set<TensorId> replaced;

private:
  void add(Segment& segment, Statement statement, Effects effects) const {
    segment.parts.push_back(partsOf(context, statement));
    segment.effects.push_back(std::move(effects));
    segment.statements.push_back(std::move(statement));
  }

  void descend(Statement& statement) {
    const bool isRecurrence = statement.kind == Kind::Steps && statement.number == runtime::none;
    if (statement.kind != Kind::Train && !isRecurrence)
      return;
    const double steps = isRecurrence ? context.catalogue.lengthOf({statement.exprs[0], statement.exprs[1]})
                                      : context.catalogue.stepsOfTraining();
    const double repetitions = std::exchange(context.repetitions, context.repetitions * steps);
    const IndexSet clocks = context.clocks;
    if (isRecurrence)
      context.clocks.insert(statement.clock);
    rewrite(statement.body);
    rewrite(statement.scoring);
    context.clocks = clocks;
    context.repetitions = repetitions;
  }

  /// The part with the largest target among those not yet tried, and its statement's position.
  std::optional<std::pair<size_t, const Part*>> nextSeed(const Segment& segment,
                                                         const std::set<TensorId>& tried) const {
    constexpr double leastBytes = 16e3;
    std::optional<std::pair<size_t, const Part*>> seed;
    // Less traffic than this takes less time than the search for a region.
    const double repaysSearch = context.options.compileTimeCounts ? 1e7 / context.repetitions : 0;
    double most = context.options.isEager ? 0 : std::max(leastBytes, repaysSearch);
    for (size_t position = 0; position < segment.parts.size(); ++position)
      for (const Part& part : segment.parts[position])
        if (part.kernel && !tried.contains(part.target()))
          if (const double bytes = bytesOf(context, part.touches.front(), part.clocks) * part.runs; bytes > most) {
            most = bytes;
            seed = {position, &part};
          }
    return seed;
  }

  bool pays(const Region& region) const {
    const bool isAlone = region.members.size() == 1 && region.members.front().part->runs == 1;
    const double planning = context.options.compileTimeCounts ? 300'000.0 * double(region.members.size()) : 0;
    return !isAlone && (context.options.isEager ||
                        (region.gain > 0.02 * region.work + 1000 && region.gain * context.repetitions > planning));
  }

  void cut(Segment& segment) {
    constexpr int mostSeeds = 24;
    std::set<TensorId> tried;
    std::optional<Precedence> precedence;
    for (int round = 0; round < mostSeeds && segment.statements.size() <= Precedence::mostStatements; ++round) {
      const auto seed = nextSeed(segment, tried);
      if (!seed)
        return;
      if (!precedence)
        precedence.emplace(segment.effects);
      for (const Part& part : segment.parts[seed->first])
        tried.insert(part.target());
      const std::optional<Region> region = bestRegion(context, segment, *precedence, users, seed->first, *seed->second);
      if (!region)
        continue;
      for (const auto& entry : region->modes)
        tried.insert(entry.first);
      std::optional<Statements> planned = pays(*region) ? planRegion(context, segment, *region, needed) : std::nullopt;
      if (!planned)
        continue;
      replaced.insert(region->own.begin(), region->own.end());
      segment = withRegion(std::move(segment), *precedence, region->statements, std::move(*planned));
      precedence.reset();
    }
  }

  /// The region goes where its last member was, and what follows any member goes after it.
  Segment withRegion(Segment old, const Precedence& precedence, const Precedence::Set& members,
                     Statements planned) const {
    Precedence::Set later;
    size_t last = 0;
    for (size_t position = 0; position < old.statements.size(); ++position)
      if (members[position]) {
        later |= precedence.after[position];
        last = position;
      }
    Segment segment;
    const auto keep = [&](bool isLate) {
      for (size_t position = 0; position < old.statements.size(); ++position)
        if (!members[position] && (later[position] || position > last) == isLate) {
          segment.statements.push_back(std::move(old.statements[position]));
          segment.effects.push_back(std::move(old.effects[position]));
          segment.parts.push_back(std::move(old.parts[position]));
        }
    };
    keep(false);
    for (Statement& statement : planned) {
      Effects effects = effectsOf(context, statement);
      add(segment, std::move(statement), std::move(effects));
    }
    keep(true);
    return segment;
  }

  Context& context;
  const Users users;
  std::set<TensorId>& needed;
};

void removeStorage(Statements& statements, const std::set<TensorId>& unused) {
  std::erase_if(statements, [&](const Statement& statement) {
    return (statement.kind == Kind::Allocate || statement.kind == Kind::Release) && unused.contains(statement.tensor);
  });
  for (Statement& statement : statements) {
    removeStorage(statement.body, unused);
    removeStorage(statement.scoring, unused);
  }
}

} // namespace

void planBlocks(Context& context, const std::set<TensorId>& kept, std::set<TensorId>& needed) {
  context.repetitions = 1;
  Blocker blocker(context, findUsers(context, kept), needed);
  blocker.rewrite(context.plan.statements);
  if (blocker.replaced.empty())
    return;
  for (const auto& entry : findUsers(context, kept))
    blocker.replaced.erase(entry.first);
  visit(context.plan.statements, [&](const Statement& statement) {
    if (statement.kind == Kind::Fill)
      blocker.replaced.erase(statement.tensor);
  });
  removeStorage(context.plan.statements, blocker.replaced);
}

} // namespace tl::plan
