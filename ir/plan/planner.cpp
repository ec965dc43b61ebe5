// Plans what the answers need, and puts it in order.
#include "ir/plan/planner.h"

#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"
#include "ir/plan/adoption.h"
#include "ir/plan/assumptions.h"
#include "ir/plan/blocks.h"
#include "ir/plan/effort.h"
#include "ir/plan/gathers.h"
#include "ir/plan/joint_maps.h"
#include "ir/plan/kernels.h"
#include "ir/plan/units.h"

namespace tl::plan {
namespace {

struct Unit {
  Statements statements;
  /// The tensors that it needs, by the names of their units.
  std::set<TensorId> reads;
  /// Those that it leaves stored.
  std::set<TensorId> stored;
};

class Scheduler {
public:
  explicit Scheduler(Context& context)
      : context(context), program(context.program), catalogue(context.catalogue), dependence(program) {}

  void run() {
    std::vector<Unit> checks = planChecks();
    std::vector<Unit> answers;
    for (const Output& output : program.outputs)
      answers.push_back(finish(planOutput(context, output, kept)));
    for (const Query& query : program.queries)
      answers.push_back(finish(planQuery(context, query)));
    answers.emplace_back().reads = namesOf(kept);
    std::set<TensorId> roots = program.loop ? namesOf(rootsOfLoop()) : std::set<TensorId>();
    for (const std::vector<Unit>* group : {&checks, &answers})
      for (const Unit& unit : *group)
        roots.insert(unit.reads.begin(), unit.reads.end());
    planUnits(roots);

    std::erase_if(checks, [&](const Unit& check) {
      const bool isLater = std::ranges::any_of(check.reads, [&](TensorId read) { return varying.contains(read); });
      if (!isLater)
        place(check);
      return !isLater;
    });
    if (program.loop)
      placeTraining();
    for (const std::vector<Unit>* group : {&checks, &answers})
      std::ranges::for_each(*group, [&](const Unit& unit) { place(unit); });
    emitWithReleases();
    shortenRecurrences(context);
    planBlocks(context, kept, needed);
    describeStorage(context, needed);
  }

private:
  /// A unit is named by its first tensor.
  TensorId nameOf(TensorId tensor) const {
    if (const auto owner = catalogue.loadedWith.find(tensor); owner != catalogue.loadedWith.end())
      return owner->second;
    const auto cycle = catalogue.cycles.find(tensor);
    return cycle != catalogue.cycles.end() ? cycle->second->stratum.tensors.front() : tensor;
  }
  std::set<TensorId> namesOf(const std::set<TensorId>& tensors) {
    std::set<TensorId> names;
    for (const TensorId tensor : tensors) {
      needed.insert(tensor);
      names.insert(nameOf(tensor));
    }
    return names;
  }

  /// A later check may rely on what an earlier one has shown.
  std::vector<Unit> planChecks() {
    std::map<TensorId, size_t> depths;
    for (const Stratum& stratum : dependence.strata)
      for (const TensorId tensor : stratum.tensors)
        depths.emplace(tensor, program[tensor].isComputed() || program[tensor].primitive() ? depths.size() + 1 : 0);
    std::multimap<size_t, const Check*> ordered;
    for (const Check& check : program.checks) {
      size_t depth = 0;
      visit(check.violation,
            [&](const Expr& part) { depth = part->namesTensor() ? std::max(depth, depths[part->tensor]) : depth; });
      ordered.emplace(depth, &check);
    }
    std::vector<Unit> units;
    for (const auto& entry : ordered)
      units.push_back(finish(planCheck(context, *entry.second)));
    return units;
  }

  Unit finish(Statements statements) {
    Unit unit{std::move(statements)};
    std::set<TensorId> named;
    const auto nameModes = [&](TensorId tensor) {
      for (const Mode& mode : catalogue.layouts.at(tensor).modes) {
        named.insert(mode.relation);
        if (program[mode.relation].interval() == nullptr)
          context.number(mode.relation);
      }
    };
    const std::function<void(const Expr&)> note = [&](const Expr& part) {
      if (part.is(Op::Bounded)) {
        Interval range = catalogue.boundedRangeOf(part).value_or(Interval());
        range = {closedValue(context, range.begin), closedValue(context, range.end)};
        context.plan.ranges[{part->tensor, part->integer}] = range;
        visit(range.begin, note);
        visit(range.end, note);
      } else if (part->namesTensor()) {
        named.insert(part->tensor);
      }
      if (isRealAccess(part))
        nameModes(part->tensor);
    };
    visit(unit.statements, [&](const Statement& statement) {
      using Kind = Statement::Kind;
      if (statement.kind == Kind::Run || (statement.kind == Kind::Steps && statement.number != runtime::none))
        visit(context.plan.kernels[statement.number], note);
      for (const Expr& expr : statement.exprs)
        visit(expr, note);
      if (statement.kind == Kind::Allocate)
        nameModes(statement.tensor);
      if (statement.kind == Kind::Allocate || statement.kind == Kind::Seal)
        unit.stored.insert(statement.tensor);
      unit.stored.insert(statement.tensors.begin(), statement.tensors.end());
      unit.stored.insert(statement.partners.begin(), statement.partners.end());
    });
    needed.insert(unit.stored.begin(), unit.stored.end());
    std::erase_if(named, [&](TensorId tensor) { return unit.stored.contains(tensor); });
    unit.reads = namesOf(named);
    return unit;
  }

  Statements statementsFor(TensorId id) {
    Tensor& tensor = program[id];
    if (auto* interval = std::get_if<Interval>(&tensor.source)) {
      *interval = {catalogue.withLastSteps(interval->begin), catalogue.withLastSteps(interval->end)};
      if (interval->begin.is(Op::Integer) && interval->end.is(Op::Integer))
        return {};
      return {measure(context, id)};
    }
    if (program.loop && program.loop->batching && program.loop->batching->batch == id)
      return {};
    if (tensor.primitive() != nullptr)
      return planPrimitive(context, id);
    if (!tensor.isComputed()) {
      addSource(context, id);
      for (const auto& [support, owner] : catalogue.loadedWith)
        if (owner == id)
          needed.insert(support);
      return {};
    }
    const auto cycle = catalogue.cycles.find(id);
    switch (cycle != catalogue.cycles.end() ? cycle->second->stratum.kind : Stratum::Kind::Single) {
    case Stratum::Kind::Logical: return planClosure(context, cycle->second->stratum.tensors);
    case Stratum::Kind::Recurrence: return planRecurrence(context, *cycle->second);
    case Stratum::Kind::Extremal: return planExtremal(context, *cycle->second);
    case Stratum::Kind::Numeric: return planNumericFixpoint(context, *cycle->second);
    case Stratum::Kind::Single: break;
    }
    if (tensor.isRelation)
      return planRelation(context, id);
    Statements statements{allocate(id)};
    append(statements, planValues(context, id, catalogue.jobs[id]));
    return statements;
  }

  void planUnits(const std::set<TensorId>& roots) {
    Graph graph;
    for (std::vector<TensorId> waiting(roots.begin(), roots.end()); !waiting.empty();) {
      const TensorId name = waiting.back();
      waiting.pop_back();
      if (units.contains(name))
        continue;
      context.repetitions = dependence.varies(name) && !isState(program, name) ? catalogue.stepsOfTraining() : 1;
      Unit& unit = units[name] = finish(statementsFor(name));
      unit.reads.erase(name);
      graph[name] = unit.reads;
      waiting.insert(waiting.end(), unit.reads.begin(), unit.reads.end());
    }
    for (const auto& component : componentsOf(graph)) {
      if (component.size() > 1)
        throw std::logic_error("the plan for '" + program[component.front()].name + "' needs itself");
      const TensorId name = component.front();
      order.emplace(name, order.size());
      if (isState(program, name) ||
          std::ranges::any_of(graph[name], [&](TensorId read) { return varying.contains(read); }))
        varying.insert(name);
    }
  }

  /// The units that `roots` need and that are not `done`, in order. They become done.
  std::vector<TensorId> claim(const std::set<TensorId>& roots, std::set<TensorId>& done) const {
    std::vector<TensorId> found;
    for (std::vector<TensorId> waiting(roots.begin(), roots.end()); !waiting.empty();) {
      const TensorId name = waiting.back();
      waiting.pop_back();
      if (!done.insert(name).second)
        continue;
      found.push_back(name);
      waiting.insert(waiting.end(), units.at(name).reads.begin(), units.at(name).reads.end());
    }
    std::ranges::sort(found, {}, [&](TensorId name) { return order.at(name); });
    return found;
  }

  void place(const Unit& unit) {
    for (const TensorId name : claim(unit.reads, placed))
      sequence.push_back(units.at(name));
    sequence.push_back(unit);
  }

  std::set<TensorId> rootsOfLoop() const {
    const TrainingLoop& loop = *program.loop;
    std::set<TensorId> roots{loop.counter, loop.loss};
    for (const auto& update : loop.updates)
      roots.insert({update.state, update.next});
    for (const auto& scalar : {loop.epochs, loop.steps, loop.best})
      if (scalar)
        roots.insert(*scalar);
    if (loop.batching)
      roots.insert({loop.batching->examples, loop.batching->size, loop.batching->batch});
    return roots;
  }

  /// Whether `next` can be written over `state`, given the units that run after it.
  bool canOverwrite(const TrainingLoop::Update& update, std::span<const TensorId> later) const {
    const Statements& statements = units.at(nameOf(update.next)).statements;
    if (statements.size() != 2 || statements.back().kind != Statement::Kind::Run ||
        context.plan.overwrites.contains(update.next) ||
        catalogue.layouts.at(update.next).modes != catalogue.layouts.at(update.state).modes ||
        std::ranges::any_of(later, [&](TensorId name) { return units.at(name).reads.contains(update.state); }))
      return false;
    const Kernel& kernel = context.plan.kernels[statements.back().number];
    bool readsOthers = false;
    visit(kernel, [&](const Expr& part) {
      readsOthers = readsOthers ||
                    (part.is(Op::Access) && part->tensor == update.state && part->operands != kernel.target->operands);
    });
    return kernel.action == Kernel::Action::Assign && !readsOthers;
  }

  void placeTraining() {
    const TrainingLoop& loop = *program.loop;
    std::set<TensorId> before;
    std::set<TensorId> stepRoots{nameOf(loop.loss)};
    for (const TensorId name : namesOf(rootsOfLoop()))
      if (isState(program, name) || !varying.contains(name))
        before.insert(name);
    // Training does not change the examples, but a cycle may find where it is present only along with its values.
    if (loop.batching)
      before.insert(nameOf(loop.batching->examples));
    for (const auto& update : loop.updates)
      stepRoots.insert(nameOf(update.next));
    const auto inLoop = [&](const std::set<TensorId>& roots) {
      std::set<TensorId> done = before;
      std::vector<TensorId> names = claim(roots, done);
      std::erase_if(names, [&](TensorId name) { return !varying.contains(name) && before.insert(name).second; });
      return names;
    };
    std::vector<TensorId> step = inLoop(stepRoots);
    const std::vector<TensorId> scoring = inLoop(loop.best ? std::set{nameOf(*loop.best)} : std::set<TensorId>());
    place({.reads = before});

    // The updates go last, so that they can be written over the state.
    std::set<TensorId> late;
    for (const auto& update : loop.updates)
      late.insert(nameOf(update.next));
    for (const TensorId name : step)
      if (std::ranges::any_of(units.at(name).reads, [&](TensorId read) { return late.contains(read); }))
        late.insert(name);
    std::ranges::stable_partition(step, [&](TensorId name) { return !late.contains(name); });
    Statement train{.kind = Statement::Kind::Train};
    for (const TensorId name : step)
      append(train.body, units.at(name).statements);
    for (const TensorId name : scoring)
      append(train.scoring, units.at(name).statements);
    for (const auto& update : loop.updates) {
      const auto position = std::ranges::find(step, nameOf(update.next));
      if (position != step.end() && !isAnswered(update.next) && canOverwrite(update, {position + 1, step.end()}))
        context.plan.overwrites[update.next] = update.state;
      else
        append(train.body, copy(update));
    }
    describeTraining();
    // Storage whose size does not change is made once.
    const auto isFixed = [&](const Statement& statement) {
      const auto changes = [&](const Mode& mode) { return varying.contains(nameOf(mode.relation)); };
      return statement.kind == Statement::Kind::Allocate &&
             std::ranges::none_of(catalogue.layouts.at(statement.tensor).modes, changes);
    };
    Statements statements;
    std::ranges::copy_if(train.body, std::back_inserter(statements), isFixed);
    std::erase_if(train.body, isFixed);
    statements.push_back(std::move(train));
    sequence.push_back({statements, before, {loop.counter}});
    std::erase_if(placed, [&](TensorId name) { return varying.contains(name) && !isState(program, name); });
  }

  bool isAnswered(TensorId tensor) const {
    return std::ranges::count(program.queries, tensor, &Query::tensor) +
               std::ranges::count(program.outputs, tensor, &Output::tensor) >
           0;
  }

  Statements copy(const TrainingLoop::Update& update) {
    const Exprs indices = program.freshIndices(update.state);
    const Job job{update.state, indices, catalogue.presenceAt(update.state, indices),
                  program.access(update.next, indices) + real(0), program.loop->location};
    return finish(planValues(context, update.state, {job})).statements;
  }

  void describeTraining() {
    const TrainingLoop& loop = *program.loop;
    runtime::TrainingSpec& spec = context.plan.manifest.training;
    spec = {placeOf(loop.location), loop.lossName, loop.epochs.has_value(), loop.steps.has_value(),
            loop.best.has_value()};
    if (loop.batching) {
      spec.examples = uint32_t(loop.batching->examples);
      spec.batch = uint32_t(loop.batching->batch);
      context.number(loop.batching->examples);
    }
    for (const auto& update : loop.updates) {
      spec.state.push_back(uint32_t(update.state));
      spec.isParameter.push_back(update.isParameter);
      kept.insert(update.state);
    }
    spec.fingerprint = loop.fingerprint;
    // A checkpoint holds parameters in the order of their symbols' ids, which therefore must not follow the plan.
    std::ranges::sort(context.plan.manifest.sources, {},
                      [](const runtime::Source& source) { return std::min(source.values, source.relation); });
  }

  /// Frees a large tensor after its last reader, if more is to be computed.
  void emitWithReleases() {
    constexpr double large = 10'000;
    std::map<TensorId, size_t> lastReads;
    size_t lastComputation = 0;
    for (size_t position = 0; position < sequence.size(); ++position) {
      for (const TensorId read : sequence[position].reads)
        lastReads[read] = position;
      lastComputation = sequence[position].stored.empty() ? lastComputation : position;
    }
    std::multimap<size_t, TensorId> releases;
    const std::set<TensorId> keptNames = namesOf(withModes(kept));
    for (const auto& [name, position] : lastReads)
      if (position < lastComputation && !keptNames.contains(name))
        for (const TensorId stored : units.at(name).stored)
          if (catalogue.elements(stored) > large && !context.plan.overwrites.contains(stored))
            releases.emplace(position, stored);
    for (size_t position = 0; position < sequence.size(); ++position) {
      append(context.plan.statements, std::move(sequence[position].statements));
      for (auto [release, end] = releases.equal_range(position); release != end; ++release)
        context.plan.statements.push_back({.kind = Statement::Kind::Release, .tensor = release->second});
    }
  }

  std::set<TensorId> withModes(const std::set<TensorId>& tensors) const {
    std::set<TensorId> all = tensors;
    for (const TensorId tensor : tensors)
      if (!program[tensor].isRelation)
        for (const Mode& mode : catalogue.layouts.at(tensor).modes)
          all.insert(mode.relation);
    return all;
  }

  Context& context;
  Program& program;
  Catalogue& catalogue;
  const Dependence dependence;
  std::map<TensorId, Unit> units;
  std::map<TensorId, size_t> order;
  std::set<TensorId> needed, varying, placed;
  /// Read by the runtime when the program has ended.
  std::set<TensorId> kept;
  std::vector<Unit> sequence;
};

} // namespace

Plan makePlan(Program program, const Surveys& surveys, const Options& options) {
  Plan plan;
  plan.program = std::move(program);
  plan.render = options.render;
  assumeChecks(plan.program);
  std::vector<Stratum> strata = stratify(plan.program);
  Catalogue catalogue(plan.program, surveys, strata);
  adoptProducers(catalogue, strata);
  splitPresence(catalogue, std::move(strata));
  Context context(plan, catalogue, options);
  Scheduler(context).run();
  joinMaps(plan);
  tuneGathers(context);
  plan.layouts = std::move(catalogue.layouts);
  limitOptimisedRules(plan);
  checkPlan(plan);
  return plan;
}

} // namespace tl::plan
