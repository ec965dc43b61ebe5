// Loops, tiles and reductions.
#include "codegen/evaluator.h"

namespace tl::codegen {

using ir::Reducer;
using plan::Step;

namespace {

Expr nameOf(const Step& loop) {
  return loop.kind == Step::Kind::Rows ? loop.atoms.front() : ir::variable(loop.index);
}

} // namespace

Value* Evaluator::positionOf(const Step& step) {
  return recall(Aspect::Turn, nameOf(step));
}

std::pair<Value*, Value*> Evaluator::wholeExtentOf(const Step& step, bool isForAny) {
  if (!step.atoms.empty())
    return tuplesOf(step);
  const auto extreme = [&](bool isLeast, Value* a, Value* b) {
    return a == nullptr
               ? b
               : builder.CreateSelect(isLeast ? builder.CreateICmpSLT(a, b) : builder.CreateICmpSGT(a, b), a, b);
  };
  const auto tightest = [&](const Exprs& bounds, bool isUpper) {
    Value* result = nullptr;
    for (const Expr& bound : bounds) {
      Value* widest = nullptr;
      forEachPoint(bound->free, [&] {
        Value* value = evaluate(bound);
        if (value->getType()->isVectorTy())
          value =
              isUpper == isForAny ? builder.CreateIntMaxReduce(value, true) : builder.CreateIntMinReduce(value, true);
        widest = extreme(isUpper != isForAny, widest, value);
      });
      result = extreme(isUpper, result, widest);
    }
    return result;
  };
  Value* begin = tightest(step.lower, false);
  return {begin, tightest(step.upper, true)};
}

std::pair<Value*, Value*> Evaluator::partOf(const Step& step, Value* begin, Value* end) {
  if (!step.isSplit)
    return {begin, end};
  Value* width = code.integer(step.tile.width());
  Value* tiles = tilesIn(lengthBetween(begin, end), step.tile.width());
  Value* chunk = builder.CreateZExt(code.function->getArg(1), code.int64);
  Value* chunks = builder.CreateZExt(code.function->getArg(2), code.int64);
  const auto startOf = [&](Value* number) {
    return builder.CreateAdd(begin,
                             builder.CreateMul(builder.CreateUDiv(builder.CreateMul(tiles, number), chunks), width));
  };
  Value* first = startOf(chunk);
  return {first, startOf(builder.CreateAdd(chunk, code.integer(1)))};
}

void Evaluator::emitCounted(const Step& step, const std::function<void(llvm::BasicBlock*)>& inside) {
  const auto whole = wholeExtentOf(step);
  const auto extent = inBlock(step, whole);
  Value* const end = extent.second;
  const plan::Tile tile = step.tile;
  for (const ir::Index& index : step.binds())
    ranges.erase(index);
  if (step.kind == Step::Kind::Count) {
    Range& range = ranges[step.index];
    for (const Expr& bound : step.lower)
      range.low = std::max(range.low, rangeOf(bound).low);
    for (const Expr& bound : step.upper)
      range.high = std::min(range.high, rangeOf(bound).high + tile.width());
  }
  if (step.hasFringe && !kernel->isSlight && !step.isSplit)
    return emitFringed(step, inside);
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(builder.CreateSub(whole.second, whole.first));
  // How many places of the last tile are in range.
  const int64_t rest = length != nullptr && length->getSExtValue() > 0 && isAligned(step, whole.first)
                           ? (length->getSExtValue() - 1) % tile.width() + 1
                           : 1;
  const auto [first, last] = partOf(step, extent.first, end);
  code.loop(first, last, tile.width(), [&](Value* start, llvm::BasicBlock* next) {
    if (kernel->peelsTails && !kernel->isSlight && tile.lanes > 1 && rest < tile.width())
      code.when(builder.CreateICmpSLE(builder.CreateAdd(start, code.integer(tile.width())), end), [&] {
        emitTile(step, start, end, tile.width(), [&] { inside(next); });
        code.require(builder.getFalse(), next);
      });
    emitTile(step, start, end, rest, [&] { inside(next); });
  });
}

void Evaluator::emitTile(const Step& step, Value* start, Value* end, int64_t rest,
                         const std::function<void()>& inside) {
  const plan::Tile tile = step.tile;
  scoped([&] {
    boundIndices = boundIndices | step.binds();
    if (tile.width() > 1)
      axes.push_back({step.binds(), tile});
    for (unsigned copy = 0; copy < tile.copies; ++copy) {
      Value* position = copy == 0 ? start : builder.CreateNSWAdd(start, code.integer(int64_t{copy} * tile.lanes));
      const bool mayOverrun = int64_t{copy + 1} * tile.lanes > rest;
      Value* inRange = nullptr;
      if (mayOverrun && tile.lanes == 1) {
        // A copy past the end repeats the last one.
        position = builder.CreateSelect(builder.CreateICmpSLT(position, end), position,
                                        builder.CreateSub(end, code.integer(1)));
      } else if (mayOverrun) {
        Value* left = builder.CreateSub(end, start);
        left = builder.CreateTrunc(builder.CreateSelect(builder.CreateICmpSLT(left, code.integer(tile.width())), left,
                                                        code.integer(tile.width())),
                                   code.int32);
        Value* numbers = laneNumbers(code.int32);
        inRange = builder.CreateICmpSLT(builder.CreateAdd(numbers, likeLanes(code.word(copy * tile.lanes), numbers)),
                                        likeLanes(left, numbers));
      }
      if (tile.width() > 1) {
        axes.back().copy = copy;
        axes.back().tails.push_back(inRange);
      }
      bindCopy(step, position);
      remember(Aspect::Turn, nameOf(step), position);
    }
    inside();
    if (tile.width() > 1)
      axes.pop_back();
  });
}

/// First the range in which the whole tile counts, with no mask, and then what lies on either side of it.
void Evaluator::emitFringed(const Step& step, const std::function<void(llvm::BasicBlock*)>& inside) {
  const auto wide = extentOf(step);
  const auto tight = inBlock(step, wholeExtentOf(step, false));
  Value* clear = lengthBetween(tight.first, tight.second);
  interiors.insert(&step);
  code.loop(tight.first, tight.second, 1, [&](Value* position, llvm::BasicBlock* next) {
    emitTile(step, position, tight.second, 1, [&] { inside(next); });
  });
  interiors.erase(&step);
  code.loop(wide.first, builder.CreateSub(wide.second, clear), 1, [&](Value* count, llvm::BasicBlock* next) {
    Value* position =
        builder.CreateSelect(builder.CreateICmpSLT(count, tight.first), count, builder.CreateAdd(count, clear));
    emitTile(step, position, wide.second, 1, [&] { inside(next); });
  });
}

void Evaluator::skipIfEmpty(llvm::BasicBlock* next) {
  const Expr& value = kernel->nests.front().value;
  if (kernel->action != plan::Kernel::Action::Combine || !value.is(ir::Op::Reduce) || value->reducer != kernel->reducer)
    return;
  const std::vector<Step>& steps = kernel->nests[size_t(value->integer)].steps;
  if (!steps.empty() && steps.front().within && steps.front().hasFringe) {
    const auto [begin, end] = extentOf(steps.front());
    code.require(builder.CreateICmpSLT(begin, end), next);
  }
}

void Evaluator::emitSteps(const plan::Nest& nest, size_t position, llvm::BasicBlock* next, const NestHooks& hooks) {
  if (position == nest.steps.size() && &nest == kernel->nests.data() && carried.cursor == nullptr)
    skipIfEmpty(next);
  if (hooks.beforeStep)
    hooks.beforeStep(position, next);
  if (position == nest.steps.size()) {
    if (carried.cursor != nullptr && &nest == kernel->nests.data())
      carry(next);
    return hooks.body();
  }
  const Step& step = nest.steps[position];
  const auto inside = [&](llvm::BasicBlock* onward) { emitSteps(nest, position + 1, onward, hooks); };
  if (step.isLoop() && !kernel->isSlight)
    prepareLookups(nest, position);
  switch (step.kind) {
  case Step::Kind::Count:
  case Step::Kind::Rows: return emitCounted(step, inside);
  case Step::Kind::Scan: return emitScan(step, inside);
  case Step::Kind::Tally: {
    Value* row = rowOf(prefixOf(step.atoms.front()));
    Value* count = countUnder(prefixOf(step.atoms.front()));
    if (step.atoms.size() > 1) {
      std::ranges::for_each(step.atoms, [this](const Expr& atom) { markProbed(atom, atom->operands.size() - 1); });
      count = TL_CALL(code, tlCountCommon, row, rowOf(prefixOf(step.atoms.back())));
    }
    code.require(builder.CreateIsNotNull(count), next);
    Value* outer = std::exchange(weight, count);
    inside(next);
    weight = outer;
    return;
  }
  case Step::Kind::Let:
    if (Value* id = step.expr->type == ir::Type::Symbol ? evaluate(step.expr) : recall(Aspect::Id, step.expr)) {
      remember(Aspect::Id, ir::variable(step.index), id);
    } else if (Value* sum = step.isSought ? wideSum(step.expr) : nullptr) {
      const auto [value, fits] = narrowed(sum);
      code.require(fits, next);
      remember(Aspect::Value, ir::variable(step.index), value);
    } else {
      remember(Aspect::Value, ir::variable(step.index), evaluate(step.expr));
    }
    boundIndices.insert(step.index);
    ranges[step.index] = rangeOf(step.expr);
    break;
  case Step::Kind::Test:
    code.require(evaluate(step.expr), next);
    if (ir::isAtom(step.expr))
      noteFound(step.expr);
    break;
  case Step::Kind::Pack:
    emitPack(step);
    inside(next);
    packings.erase({&kernel->nests[step.reader], step.expr});
    --scratchInUse;
    return;
  case Step::Kind::Block: return emitBlocks(nest, position, inside);
  case Step::Kind::Within: code.require(isInBlock(step), next); break;
  }
  inside(next);
}

void Evaluator::emitNest(const plan::Nest& nest, const NestHooks& hooks) {
  llvm::BasicBlock* end = code.block("end");
  Value* outerWeight = std::exchange(weight, nullptr);
  scoped([&] { emitSteps(nest, 0, end, hooks); });
  weight = outerWeight;
  builder.CreateBr(end);
  builder.SetInsertPoint(end);
}

/// One comparison tells of a NaN in either of two values, where keeping it in the result would take one for each.
Value* Evaluator::sweepPastNan(const Sweep& sweep, Reducer reducer, const Expr& expr, llvm::Type* type) {
  llvm::Type* flags = type->getWithNewType(builder.getInt1Ty());
  // Several, so that no comparison waits for the one before.
  std::array<Value*, 4> areOrdered{};
  for (Value*& place : areOrdered)
    builder.CreateStore(llvm::Constant::getAllOnesValue(flags), place = code.local(flags));
  Value* previous = nullptr;
  size_t count = 0;
  sweep([&](Value* before) {
    Value* value = likeLanes(number(expr), before);
    if (Value* place = areOrdered[count / 2 % areOrdered.size()]; count++ % 2 == 1)
      builder.CreateStore(builder.CreateAnd(builder.CreateLoad(flags, place), builder.CreateFCmpORD(previous, value)),
                          place);
    previous = value;
    return builder.CreateSelect(reducer == Reducer::Min ? builder.CreateFCmpOLT(before, value)
                                                        : builder.CreateFCmpOGT(before, value),
                                before, value);
  });
  Value* all = nullptr;
  for (Value* place : areOrdered)
    all = both(all, builder.CreateLoad(flags, place));
  return builder.CreateNot(builder.CreateAndReduce(all));
}

std::vector<Value*> Evaluator::reduce(const plan::Nest& nest, Reducer reducer, const ir::IndexSet& uses) {
  const auto ownLanes = std::ranges::find_if(nest.steps, [](const Step& step) { return step.tile.lanes > 1; });
  const bool hasOwnLanes = ownLanes != nest.steps.end();
  const unsigned copies = hasOwnLanes ? ownLanes->tile.copies : 1;
  const unsigned lanes = hasOwnLanes                                                    ? ownLanes->tile.lanes
                         : laneAxis() != nullptr && overlaps(laneAxis()->indices, uses) ? laneAxis()->tile.lanes
                                                                                        : 1;
  // A long chain of additions in one register would lose too much at 32 bits.
  llvm::Type* type = lanes > 1      ? llvm::FixedVectorType::get(code.real, lanes)
                     : axes.empty() ? builder.getDoubleTy()
                                    : code.real;
  std::vector<Value*> totals;
  forEachPoint(uses, [&] {
    for (unsigned copy = 0; copy < copies; ++copy)
      totals.push_back(code.local(type));
  });
  const Sweep sweep = [&](const std::function<Value*(Value*)>& updated) {
    for (Value* total : totals)
      builder.CreateStore(llvm::ConstantFP::get(type, plan::identityOf(reducer)), total);
    const auto body = [&] {
      const bool isMasked = nest.mask != ir::always() && std::ranges::none_of(nest.steps, [&](const Step& step) {
                              return interiors.contains(&step);
                            });
      auto total = totals.begin();
      forEachPoint(hasOwnLanes ? uses | ownLanes->binds() : uses, [&] {
        Value* counts = both(isMasked ? evaluate(nest.mask) : nullptr, hasOwnLanes ? tail() : nullptr);
        Value* before = builder.CreateLoad(type, *total);
        under(nest.mask, [&] { builder.CreateStore(select(counts, updated(before), before), *total++); });
      });
    };
    const plan::Nest* outer = std::exchange(reducing, &nest);
    emitNest(nest, {body});
    reducing = outer;
  };
  const auto sweepExactly = [&] { sweep([&](Value* before) { return accumulate(reducer, before, nest.value); }); };
  if (kernel->seeksNanApart && &nest == &kernel->nests.back() && totals.size() % 2 == 0 && lanes > 1)
    code.when(sweepPastNan(sweep, reducer, nest.value, type), sweepExactly, true);
  else
    sweepExactly();
  std::vector<Value*> results;
  for (size_t first = 0; first < totals.size(); first += copies) {
    Value* result = builder.CreateLoad(type, totals[first]);
    for (unsigned copy = 1; copy < copies; ++copy)
      result = combine(reducer, result, builder.CreateLoad(type, totals[first + copy]));
    for (unsigned half = hasOwnLanes ? lanes / 2 : 0; half > 0; half /= 2) {
      std::array<std::vector<int>, 2> halves;
      for (unsigned lane = 0; lane < 2 * half; ++lane)
        halves[lane / half].push_back(int(lane));
      Value* low = builder.CreateShuffleVector(result, halves[0]);
      result = combine(reducer, low, builder.CreateShuffleVector(result, halves[1]));
    }
    results.push_back(hasOwnLanes ? builder.CreateExtractElement(result, uint64_t{0}) : result);
  }
  return results;
}

Value* Evaluator::nested(const Expr& reduction) {
  const std::vector<Value*> results =
      reduce(kernel->nests[size_t(reduction->integer)], reduction->reducer, reduction->free);
  auto result = results.begin();
  forEachPoint(reduction->free, [&] {
    remember(Aspect::Value, reduction, builder.CreateFPTrunc(*result, (*result)->getType()->getWithNewType(code.real)));
    ++result;
  });
  return recall(Aspect::Value, reduction);
}

Value* Evaluator::witness(const Expr& exists) {
  if (!hasLanes(exists))
    return witnessInLane(exists, nullptr);
  Value* inRange = likeLanes(tail() != nullptr ? tail() : builder.getTrue(), laneNumbers(code.int32));
  Value* results = code.local(inRange->getType());
  builder.CreateStore(inRange, results);
  code.loop(code.integer(0), code.integer(laneAxis()->tile.lanes), 1, [&](Value* lane, llvm::BasicBlock* next) {
    code.require(builder.CreateExtractElement(inRange, lane), next);
    scoped([&] {
      Value* found = witnessInLane(exists, lane);
      builder.CreateStore(builder.CreateInsertElement(builder.CreateLoad(inRange->getType(), results), found, lane),
                          results);
    });
  });
  return builder.CreateLoad(inRange->getType(), results);
}

Value* Evaluator::witnessInLane(const Expr& exists, Value* lane) {
  llvm::BasicBlock* decided = code.block("decided");
  llvm::BasicBlock* found = nullptr;
  // The nest was planned for one point, so its bounds must not widen to the tile.
  std::vector<std::pair<Expr, std::array<Value*, 2>>> values;
  for (const Expr& index : exists->operands) {
    Value* value = index->type == ir::Type::Integer ? evaluate(index) : nullptr;
    values.push_back(
        {index, {recall(Aspect::Id, index), hasLanes(index) ? builder.CreateExtractElement(value, lane) : value}});
  }
  std::vector<Axis> outerAxes = std::exchange(axes, {});
  auto outerScopes = outerAxes.empty() ? scopes : std::exchange(scopes, {{}});
  const Exprs outerGuards = outerAxes.empty() ? guards : std::exchange(guards, {});
  for (const auto& [index, aspects] : values) {
    if (aspects[0] != nullptr)
      remember(Aspect::Id, index, aspects[0]);
    if (aspects[1] != nullptr)
      remember(Aspect::Value, index, aspects[1]);
  }
  emitNest(kernel->nests[size_t(exists->integer)], {[&] {
             found = builder.GetInsertBlock();
             builder.CreateBr(decided);
             builder.SetInsertPoint(code.block("unreached"));
           }});
  axes = std::move(outerAxes);
  scopes = std::move(outerScopes);
  guards = outerGuards;
  llvm::BasicBlock* exhausted = builder.GetInsertBlock();
  builder.CreateBr(decided);
  builder.SetInsertPoint(decided);
  llvm::PHINode* result = builder.CreatePHI(builder.getInt1Ty(), 2);
  result->addIncoming(builder.getTrue(), found);
  result->addIncoming(builder.getFalse(), exhausted);
  return result;
}

} // namespace tl::codegen
