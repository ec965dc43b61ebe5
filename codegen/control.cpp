// Code for a plan's statements.
#include "codegen/control.h"

#include "codegen/evaluator.h"
#include "codegen/kernel.h"

#include <fmt/format.h>

namespace tl::codegen {
namespace {

using plan::Statement;
using Kind = Statement::Kind;

struct Output {
  /// The optimised unit with the least code so far, or the first.
  Unit& unitFor(bool isSlight) {
    if (isSlight || units.size() == 1)
      return units.front();
    return *std::min_element(units.begin() + 1, units.end(),
                             [&](const Unit& a, const Unit& b) { return sizes[&a] < sizes[&b]; });
  }

  Shared shared;
  std::deque<Unit> units;
  std::map<const Unit*, size_t> sizes;
  /// The site of each kernel that has been defined.
  std::map<uint32_t, uint32_t> sites;
  unsigned routines = 0;
};

class Control {
public:
  template <class Signature = runtime::Routine>
  Control(Output& output, Unit& unit, const std::string& name, Signature signature = nullptr)
      : output(output), plan(output.shared.plan),
        code(unit, output.shared, Function::declare(*unit.module, signature, name), false), builder(code.builder) {}

  void defineAs(const plan::Statements& statements, bool isCold) {
    if (isCold)
      code.function->addFnAttr(llvm::Attribute::Cold);
    isOutermost = isCold;
    emit(statements);
    builder.CreateRetVoid();
  }

private:
  Evaluator evaluatorAt(ir::TensorId tensor) { return {code, nullptr, plan.program[tensor].location}; }
  Value* numberOf(ir::TensorId tensor) { return code.word(uint32_t(tensor)); }
  Value* asDouble(double value) { return llvm::ConstantFP::get(builder.getDoubleTy(), value); }
  Value* scalar(std::optional<ir::TensorId> tensor) {
    if (!tensor)
      return asDouble(0);
    return builder.CreateFPExt(evaluatorAt(*tensor).number(plan.program.access(*tensor, {})), builder.getDoubleTy());
  }

  /// A function of its own, optimised.
  llvm::FunctionCallee routineFor(const plan::Statements& statements) {
    const std::string name = fmt::format("tl.loop{}", output.routines++);
    Control(output, output.unitFor(false), name).defineAs(statements, false);
    return Function::declare(*code.unit.module, runtime::Routine(), name);
  }

  void emit(const plan::Statements& statements) {
    for (const Statement& statement : statements)
      if (isOutermost && (statement.kind == Kind::Steps || statement.kind == Kind::Train))
        builder.CreateCall(routineFor({statement}), {code.worker});
      else
        emit(statement);
  }

  void emit(const Statement& statement) {
    switch (statement.kind) {
    case Kind::Measure: return measure(statement);
    case Kind::Allocate: return allocate(statement.tensor);
    case Kind::Fill: return fill(statement);
    case Kind::Run: return run(plan.kernels[statement.number], call(statement.number));
    case Kind::Release: TL_CALL(code, tlRelease, code.worker, numberOf(statement.tensor)); return;
    case Kind::Seal: TL_CALL(code, tlSeal, code.worker, numberOf(statement.tensor)); return;
    case Kind::Rank: TL_CALL(code, tlRank, code.worker, code.word(statement.number)); return;
    case Kind::Primitive: TL_CALL(code, tlPrimitive, code.worker, code.word(statement.number)); return;
    case Kind::Close: return close(statement);
    case Kind::CloseByKey: return closeByKey(statement);
    case Kind::Steps: return steps(statement);
    case Kind::Blocks: return blocks(statement);
    case Kind::Settle: return settle(statement);
    case Kind::Train: return train(statement);
    }
  }

  void measure(const Statement& statement) {
    Evaluator evaluator = evaluatorAt(statement.tensor);
    Value* begin = evaluator.evaluate(statement.exprs[0]);
    Value* end = evaluator.evaluate(statement.exprs[1]);
    Value* length = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ssub_sat, end, begin);
    builder.CreateStore(begin, code.slotAddress(runtime::firstSlot(uint32_t(statement.tensor))));
    builder.CreateStore(builder.CreateSelect(builder.CreateIsNeg(length), code.integer(0), length),
                        code.slotAddress(runtime::secondSlot(uint32_t(statement.tensor))));
  }

  /// As an i64, or as a double, which cannot overflow.
  Value* elementsOf(ir::TensorId tensor, size_t firstMode, llvm::Type* type) {
    const ir::Layout& layout = plan.layouts.at(tensor);
    Value* count = type->isDoubleTy() ? asDouble(1) : code.integer(1);
    for (size_t mode = firstMode; mode < layout.modes.size(); ++mode) {
      Value* length = evaluatorAt(tensor).lengthOf(tensor, mode);
      count = type->isDoubleTy() ? builder.CreateFMul(count, builder.CreateSIToFP(length, type))
                                 : builder.CreateMul(count, length);
    }
    return count;
  }

  void allocate(ir::TensorId tensor) {
    if (!plan.overwrites.contains(tensor))
      TL_CALL(code, tlAllocate, code.worker, numberOf(tensor), elementsOf(tensor, 0, builder.getDoubleTy()));
  }

  void fill(const Statement& statement) {
    Evaluator evaluator = evaluatorAt(statement.tensor);
    const Evaluator::Place place =
        evaluator.placeOf(ir::access(statement.tensor, ir::Type::Real, statement.exprs), true);
    Value* count = elementsOf(statement.tensor, statement.exprs.size(), code.int64);
    code.when(place.exists != nullptr ? place.exists : builder.getTrue(), [&] {
      Value* first = builder.CreateGEP(code.real, place.base, place.offset);
      const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
      if (known == nullptr || known->isZero() || known->getZExtValue() > (isOutermost ? 1 : 64)) {
        TL_CALL(code, tlFill, code.worker, first, count, asDouble(statement.value));
        return;
      }
      llvm::Type* type =
          known->isOne() ? code.real : llvm::FixedVectorType::get(code.real, unsigned(known->getZExtValue()));
      builder.CreateAlignedStore(llvm::ConstantFP::get(type, statement.value), first, llvm::Align(4));
    });
  }

  Value* call(uint32_t number) {
    const plan::Kernel& kernel = plan.kernels[number];
    const std::string name = fmt::format("tl.{}.{}", plan.program[kernel.tensor].name, number);
    const auto [site, isNew] = output.sites.try_emplace(number, uint32_t(plan.manifest.sites.size()));
    if (isNew) {
      plan.manifest.sites.push_back({uint32_t(kernel.tensor), plan::placeOf(kernel.location)});
      Unit& unit = output.unitFor(kernel.isSlight);
      defineKernel(unit, output.shared, kernel, name);
      output.sizes[&unit] += unit.module->getFunction(name)->getInstructionCount();
    }
    llvm::FunctionCallee callee = Function::declare(*code.unit.module, runtime::Kernel(), name);
    constexpr double tooLittleToTime = 200;
    if (kernel.action == plan::Kernel::Action::Insert || kernel.action == plan::Kernel::Action::InsertAll) {
      Value* fresh = code.word(plan.trieNumbers[size_t(kernel.fresh->integer)]);
      if (!kernel.keys.empty())
        return TL_CALL(code, tlRunForKey, code.worker, callee.getCallee(), code.word(site->second), fresh);
      return TL_CALL(code, tlRunRule, code.worker, callee.getCallee(), code.word(site->second), fresh, workOf(kernel),
                     code.word(uint32_t(kernel.parts)));
    }
    if (!isOutermost && kernel.gauges.empty() && kernel.work < tooLittleToTime)
      return builder.CreateCall(callee, {code.worker, code.word(0), code.word(1)});
    if (kernel.needsCopies)
      return TL_CALL(code, tlRunOnCopies, code.worker, callee.getCallee(), code.word(site->second), workOf(kernel),
                     numberOf(kernel.target->tensor), code.word(uint32_t(kernel.sharing)));
    return TL_CALL(code, tlRun, code.worker, callee.getCallee(), code.word(site->second), workOf(kernel),
                   builder.getInt64(kernel.parts), code.word(uint32_t(kernel.sharing)));
  }

  Value* workOf(const plan::Kernel& kernel) {
    Evaluator evaluator(code, nullptr, kernel.location);
    Value* work = asDouble(kernel.work);
    for (const auto& [gauge, expected] :
         kernel.sharing != runtime::Sharing::Never ? kernel.gauges : decltype(kernel.gauges)()) {
      Value* size = ir::isAtom(gauge) ? evaluator.sizeOf(evaluator.trieOf(gauge)) : evaluator.evaluate(gauge);
      work = builder.CreateFMul(
          work, builder.CreateFMul(builder.CreateSIToFP(size, work->getType()), asDouble(1 / expected)));
    }
    return work;
  }

  void run(const plan::Kernel& kernel, Value* result) {
    if (kernel.action != plan::Kernel::Action::Total)
      return;
    Evaluator evaluator(code, nullptr, kernel.location);
    const Evaluator::Place place = evaluator.placeOf(kernel.target);
    evaluator.store(place,
                    evaluator.combine(kernel.reducer, evaluator.load(place), builder.CreateFPTrunc(result, code.real)));
  }

  /// `round(number, done)` until it jumps to `done`.
  void repeat(const std::function<void(Value*, llvm::BasicBlock*)>& round) {
    llvm::BasicBlock* done = code.block("finished");
    code.loop(code.integer(1), code.integer(INT64_MAX), 1,
              [&](Value* number, llvm::BasicBlock*) { round(number, done); });
    builder.CreateBr(done);
    builder.SetInsertPoint(done);
  }

  void close(const Statement& statement) {
    Value* mostRounds = code.integer(1);
    for (const ir::TensorId tensor : statement.partners)
      mostRounds = builder.CreateAdd(mostRounds, elementsOf(tensor, 0, code.int64));
    if (statement.heedsMaxRounds)
      mostRounds =
          builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, mostRounds, TL_CALL(code, tlMaxRounds, code.worker));
    repeat([&](Value* round, llvm::BasicBlock* done) {
      Value* any = code.word(0);
      for (const ir::TensorId relation : statement.tensors) {
        for (const Statement& rule : statement.body)
          if (plan.kernels[rule.number].fresh->tensor == relation)
            emit(rule);
        any = builder.CreateOr(TL_CALL(code, tlAdvance, code.worker, numberOf(relation)), any);
      }
      code.require(builder.CreateIsNotNull(any), done);
      if (!statement.partners.empty())
        code.when(builder.CreateICmpSGT(round, mostRounds), [&] { code.fault(statement.number, {round}); });
    });
  }

  void closeByKey(const Statement& statement) {
    std::vector<Value*> relations;
    for (size_t position = 0; position < statement.tensors.size(); ++position)
      relations.insert(relations.end(),
                       {numberOf(statement.tensors[position]), numberOf(statement.partners[position])});
    TL_CALL(code, tlCloseByKey, code.worker, code.array(code.int32, relations),
            code.word(uint32_t(statement.tensors.size())), routineFor(statement.body).getCallee());
  }

  void steps(const Statement& statement) {
    Evaluator evaluator = evaluatorAt(statement.tensor);
    Value* begin = evaluator.evaluate(statement.exprs[0]);
    Value* end = evaluator.evaluate(statement.exprs[1]);
    const Shared::Clock fresh{plan.manifest.slotCount, evaluator.rangeOf(statement.exprs[0]).low,
                              evaluator.rangeOf(statement.exprs[1]).high};
    const auto [clock, isNew] = output.shared.clocks.try_emplace(statement.clock, fresh);
    plan.manifest.slotCount += isNew ? 1 : 0;
    Value* slot = code.slotAddress(clock->second.slot);
    llvm::BasicBlock* stopped = code.block("stopped");
    code.loop(begin, end, 1, [&](Value* step, llvm::BasicBlock*) {
      builder.CreateStore(
          statement.value > 0
              ? step
              : builder.CreateSub(builder.CreateAdd(begin, builder.CreateSub(end, code.integer(1))), step),
          slot);
      emit(statement.body);
      if (statement.number != runtime::none)
        code.require(builder.CreateFCmpOEQ(call(statement.number), asDouble(0)), stopped);
    });
    builder.CreateBr(stopped);
    builder.SetInsertPoint(stopped);
  }

  Value* countOf(const plan::BlockAxis& axis) {
    Evaluator evaluator = evaluatorAt(axis.relation);
    const auto [begin, end] = evaluator.extentOf(axis.relation);
    return evaluator.tilesIn(builder.CreateSub(end, begin), axis.size);
  }

  /// The blocks that threads can share, or all.
  Value* countOf(const Statement& statement, bool onlyParallel) {
    Value* count = code.integer(1);
    for (const plan::BlockAxis& axis : statement.axes)
      count = onlyParallel && axis.isSerial ? count : builder.CreateMul(count, countOf(axis));
    return count;
  }

  /// All the blocks run as one kernel.
  void blocks(const Statement& statement) {
    for (const plan::BlockAxis& axis : statement.axes)
      output.shared.blocks[axis.name] = {std::exchange(plan.manifest.slotCount, plan.manifest.slotCount + 2), axis};
    const std::string name = fmt::format("tl.blocks{}", output.routines++);
    Control(output, output.unitFor(false), name, runtime::Kernel()).defineBlocks(statement);
    double kernels = 0;
    plan::visit(statement.body, [&](const Statement& each) { kernels += each.kind == Kind::Steps ? HUGE_VAL : 1; });
    constexpr double repaysThreads = 30'000;
    const auto sharing =
        statement.value / kernels > repaysThreads ? runtime::Sharing::ApartIfEven : runtime::Sharing::Apart;
    plan.manifest.sites.push_back({uint32_t(statement.tensor), plan::placeOf(plan.program[statement.tensor].location)});
    TL_CALL(code, tlRun, code.worker, Function::declare(*code.unit.module, runtime::Kernel(), name).getCallee(),
            code.word(uint32_t(plan.manifest.sites.size() - 1)),
            builder.CreateFMul(builder.CreateSIToFP(countOf(statement, false), builder.getDoubleTy()),
                               asDouble(statement.value)),
            countOf(statement, true), code.word(uint32_t(sharing)));
  }

  /// One scratch holds them all, each an odd number of lines after the last so that they share no set of a cache.
  void placeOwnTensors(const Statement& statement) {
    constexpr int64_t lineBytes = 64;
    constexpr double moreThanFits = 0x1p50;
    std::vector<std::pair<ir::TensorId, Value*>> offsets;
    Value* bytes = code.integer(0);
    for (const ir::TensorId tensor : statement.tensors) {
      if (plan.overwrites.contains(tensor))
        continue;
      offsets.emplace_back(tensor, bytes);
      Value* elements = elementsOf(tensor, 0, builder.getDoubleTy());
      elements = builder.CreateSelect(builder.CreateFCmpOLT(elements, asDouble(moreThanFits)), elements,
                                      asDouble(moreThanFits));
      Value* lines = evaluatorAt(tensor).tilesIn(builder.CreateFPToSI(elements, code.int64),
                                                 lineBytes * 8 / plan.program.precision);
      bytes = builder.CreateAdd(bytes, builder.CreateMul(builder.CreateOr(lines, 1), code.integer(lineBytes)));
    }
    plan.manifest.scratchCount = std::max(plan.manifest.scratchCount, Shared::blockScratch + 1);
    Value* buffer =
        offsets.empty() ? nullptr : TL_CALL(code, tlScratch, code.worker, code.word(Shared::blockScratch), bytes);
    for (const auto& [tensor, offset] : offsets)
      builder.CreateStore(builder.CreateGEP(builder.getInt8Ty(), buffer, offset),
                          code.slotAddress(runtime::firstSlot(uint32_t(tensor))));
  }

  void enterBlock(const plan::BlockAxis& axis, Value* number) {
    const auto [begin, end] = evaluatorAt(axis.relation).extentOf(axis.relation);
    const uint32_t slot = output.shared.blocks.at(axis.name).slot;
    Value* first = builder.CreateAdd(begin, builder.CreateMul(number, code.integer(axis.size)));
    builder.CreateStore(first, code.slotAddress(slot));
    builder.CreateStore(
        builder.CreateAdd(first, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, builder.CreateSub(end, first),
                                                               code.integer(axis.size))),
        code.slotAddress(slot + 1));
  }

  void defineBlocks(const Statement& statement) {
    placeOwnTensors(statement);
    Value* shares = countOf(statement, true);
    Value* turns = builder.CreateUDiv(countOf(statement, false),
                                      builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, shares, code.integer(1)));
    const auto startOf = [&](int64_t later) {
      Value* chunk = builder.CreateAdd(builder.CreateZExt(code.function->getArg(1), code.int64), code.integer(later));
      Value* share = builder.CreateUDiv(builder.CreateMul(shares, chunk),
                                        builder.CreateZExt(code.function->getArg(2), code.int64));
      return builder.CreateMul(share, turns);
    };
    Value* first = startOf(0);
    code.loop(first, startOf(1), 1, [&](Value* number, llvm::BasicBlock*) {
      for (const bool isSerial : {true, false})
        for (const plan::BlockAxis& axis : llvm::reverse(statement.axes))
          if (Value* count = countOf(axis); axis.isSerial == isSerial) {
            enterBlock(axis, builder.CreateURem(number, count));
            number = builder.CreateUDiv(number, count);
          }
      emit(statement.body);
    });
    builder.CreateRet(asDouble(0));
  }

  void settle(const Statement& statement) {
    repeat([&](Value* round, llvm::BasicBlock* done) {
      emit(statement.body);
      Value* state = code.word(0);
      for (size_t position = 0; position < statement.tensors.size(); ++position) {
        const ir::TensorId tensor = statement.tensors[position];
        Value* own = TL_CALL(code, tlSettle, code.worker, numberOf(tensor), numberOf(statement.partners[position]),
                             elementsOf(tensor, 0, code.int64));
        // Under min and max an infinity is what an absent element holds.
        state =
            builder.CreateOr(state, plan.program[tensor].combine == ir::Reducer::Sum ? own : builder.CreateAnd(own, 1));
      }
      code.require(builder.CreateIsNotNull(state), done);
      Value* isStuck = builder.CreateICmpEQ(state, code.word(2));
      code.when(builder.CreateOr(isStuck, builder.CreateICmpSGE(round, TL_CALL(code, tlMaxRounds, code.worker))),
                [&] { code.fault(statement.number, {round}); });
    });
  }

  void train(const Statement& statement) {
    const ir::TrainingLoop& loop = *plan.program.loop;
    const auto count = [&] {
      Evaluator evaluator = evaluatorAt(loop.counter);
      evaluator.store(evaluator.placeOf(plan.program.access(loop.counter, {})),
                      builder.CreateSIToFP(TL_CALL(code, tlStepsDone, code.worker), code.real));
    };
    TL_CALL(code, tlBeginTraining, code.worker, scalar(loop.epochs), scalar(loop.steps),
            scalar(loop.batching ? std::optional(loop.batching->size) : std::nullopt));
    count();
    repeat([&](Value*, llvm::BasicBlock* done) {
      code.require(builder.CreateIsNotNull(TL_CALL(code, tlBeginStep, code.worker)), done);
      emit(statement.body);
      Value* wantsScore = TL_CALL(code, tlEndStep, code.worker, scalar(loop.loss));
      count();
      code.when(loop.best ? builder.CreateIsNotNull(wantsScore) : builder.getFalse(), [&] {
        emit(statement.scoring);
        TL_CALL(code, tlScore, code.worker, scalar(loop.best));
      });
    });
    TL_CALL(code, tlEndTraining, code.worker);
  }

  Output& output;
  plan::Plan& plan;
  Function code;
  llvm::IRBuilder<>& builder;
  bool isOutermost = false;
};

} // namespace

std::deque<Unit> generate(plan::Plan& plan, const Machine& machine, unsigned optimisedUnits, bool keepsNames) {
  Output output{{plan}};
  while (output.units.size() <= optimisedUnits)
    output.units.emplace_back(machine, fmt::format("unit{}", output.units.size()), keepsNames);
  Control(output, output.units.front(), entryName).defineAs(plan.statements, true);
  return std::move(output.units);
}

} // namespace tl::codegen
