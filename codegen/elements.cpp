// Addresses of reals, and their loads and stores.
#include "codegen/evaluator.h"
#include "ir/layout/bounds.h"

namespace tl::codegen {
namespace {

std::optional<int64_t> constantLength(const ir::Interval& interval) {
  if (!interval.begin.is(ir::Op::Integer) || !interval.end.is(ir::Op::Integer))
    return std::nullopt;
  int64_t length = 0;
  return __builtin_sub_overflow(interval.end->integer, interval.begin->integer, &length) ? INT64_MAX
                                                                                         : std::max<int64_t>(length, 0);
}

Value* lengthOfInterval(Function& code, ir::TensorId id) {
  const auto length = constantLength(*code.plan.program[id].interval());
  return length ? code.integer(*length) : code.slot(runtime::secondSlot(uint32_t(id)), code.int64);
}

Value* beginOfInterval(Function& code, ir::TensorId id) {
  const auto begin = ir::integerIn(code.plan.program[id].interval()->begin);
  return begin ? code.integer(*begin) : code.slot(runtime::firstSlot(uint32_t(id)), code.int64);
}

const plan::BlockAxis* cutOf(const plan::Plan& plan, ir::TensorId tensor, size_t mode) {
  const auto cuts = plan.cutModes.find(tensor);
  return cuts != plan.cutModes.end() && cuts->second.contains(mode) ? &cuts->second.at(mode) : nullptr;
}

} // namespace

std::pair<Value*, Value*> Evaluator::extentOf(ir::TensorId mode) {
  const ir::Interval* interval = plan.program[mode].interval();
  if (interval == nullptr)
    return {code.integer(0), sizeOf(code.trie(plan.trieNumbers[plan.numbering.at(mode)]))};
  Value* begin = beginOfInterval(code, mode);
  return {begin, builder.CreateAdd(begin, lengthOfInterval(code, mode))};
}

Value* Evaluator::lengthOf(ir::TensorId tensor, size_t mode) {
  const ir::Layout& layout = plan.layouts.at(tensor);
  const ir::TensorId relation = layout.modes[mode].relation;
  if (const plan::BlockAxis* axis = cutOf(plan, tensor, mode))
    return code.integer(axis->size);
  if (mode == 0 && layout.window != 0)
    return code.integer(layout.window + int64_t(layout.pinned.size()));
  return plan.program[relation].interval() != nullptr ? lengthOfInterval(code, relation) : extentOf(relation).second;
}

Value* Evaluator::positionInInterval(const ir::Layout& layout, size_t mode, Value* index) {
  const ir::TensorId id = layout.modes[mode].relation;
  Value* begin = beginOfInterval(code, id);
  return begin == code.integer(0) ? index : builder.CreateSub(index, likeLanes(begin, index));
}

Evaluator::Place Evaluator::placeOf(const Expr& access, bool isSlice) {
  const ir::Layout& layout = plan.layouts.at(access->tensor);
  const ir::TensorId storage = plan.storageOf(access->tensor);
  Place place{.base = code.slot(runtime::firstSlot(uint32_t(storage)), code.pointer), .isVector = hasLanes(access)};
  const auto isHere = [&](const Expr& target) {
    return target.is(ir::Op::Access) && plan.storageOf(target->tensor) == storage;
  };
  place.isFixed = kernel != nullptr && !isHere(kernel->target) &&
                  std::ranges::none_of(kernel->followers, isHere, &plan::Assignment::target);
  place.lanes = place.isVector ? tail() : nullptr;
  const auto indicesOf = [&](size_t mode) {
    return isSlice ? Exprs{access[mode]} : layout.modes[mode].select(access->operands);
  };
  const auto hasLanesIn = [&](size_t mode) {
    return std::ranges::any_of(indicesOf(mode), [&](const Expr& index) { return hasLanes(index); });
  };
  // Lanes lie side by side if only the last mode has them, a step apart.
  bool isContiguous = place.isVector;
  for (size_t mode = 0; place.isVector && mode < layout.modes.size(); ++mode) {
    const bool isInterval = plan.program[layout.modes[mode].relation].interval() != nullptr;
    if (hasLanesIn(mode) &&
        (mode + 1 < layout.modes.size() ||
         (isInterval && ir::coefficientOf(ir::Affine::of(indicesOf(mode).front()), *laneAxis()->indices.begin()) != 1)))
      isContiguous = false;
  }
  for (size_t mode = 0; mode < layout.modes.size(); ++mode) {
    const ir::TensorId relation = layout.modes[mode].relation;
    const plan::BlockAxis* cut = cutOf(plan, access->tensor, mode);
    const auto inBlock = [&](Value* position) {
      return builder.CreateSub(position,
                               likeLanes(code.slot(code.shared.blocks.at(cut->name).slot, code.int64), position));
    };
    const bool mayLeave = isSlice || (uint64_t(access->integer) >> mode & 1) != 0;
    Value* position = code.integer(0);
    if (isSlice && mode >= access->operands.size()) {
      // The slice starts at position 0 of the other modes.
    } else if (plan.program[relation].interval() == nullptr) {
      Place unchecked;
      position = positionIn(relation, indicesOf(mode), mayLeave ? place : unchecked);
      position = cut != nullptr ? inBlock(position) : position;
      if (!isContiguous && hasLanesIn(mode))
        position = builder.CreateAdd(likeLanes(position, laneNumbers(code.int64)), laneNumbers(code.int64));
    } else {
      const Expr index = indicesOf(mode).front();
      if (mayLeave) {
        Value* checked = positionInInterval(layout, mode, evaluate(index));
        Value* isInside = builder.CreateICmpULT(checked, likeLanes(lengthOfInterval(code, relation), checked));
        Value*& flags = hasLanes(index) ? place.lanes : place.exists;
        flags = both(flags, isInside);
      }
      Value* value = isContiguous ? firstLane(index) : evaluate(index);
      position = cut != nullptr ? inBlock(value) : positionInInterval(layout, mode, value);
      if (mode == 0 && layout.window != 0) {
        position = builder.CreateAnd(position, uint64_t(layout.window - 1));
        for (size_t pin = 0; pin < layout.pinned.size(); ++pin)
          position = builder.CreateSelect(builder.CreateICmpEQ(value, evaluate(layout.pinned[pin])),
                                          code.integer(layout.window + int64_t(pin)), position);
      }
    }
    if (place.offset != nullptr) {
      place.offset = builder.CreateMul(place.offset, likeLanes(lengthOf(access->tensor, mode), place.offset));
      unify(place.offset, position);
    }
    place.offset = place.offset != nullptr ? builder.CreateAdd(place.offset, position) : position;
  }
  place.offset = place.offset != nullptr ? place.offset : code.integer(0);
  return place;
}

Value* Evaluator::load(const Place& place) {
  Value* zero = llvm::ConstantFP::get(code.real, 0);
  const llvm::Align alignment(code.real->getScalarSizeInBits() / 8);
  const auto plain = [&](llvm::Type* type, Value* offset) {
    Value* address = builder.CreateGEP(code.real, place.base, offset);
    return place.isFixed ? code.loadFixed(type, address) : builder.CreateAlignedLoad(type, address, alignment);
  };
  if (!place.isVector)
    return select(place.exists, plain(code.real, select(place.exists, place.offset, code.integer(0))), zero);
  auto* type = llvm::FixedVectorType::get(code.real, laneAxis()->tile.lanes);
  Value* mask = both(place.lanes, place.exists);
  mask = mask != nullptr ? likeLanes(mask, laneNumbers(code.int32)) : nullptr;
  Value* address = builder.CreateGEP(code.real, place.base, place.offset);
  if (place.offset->getType()->isVectorTy())
    return builder.CreateMaskedGather(type, address, alignment, mask, llvm::Constant::getNullValue(type));
  return mask != nullptr ? builder.CreateMaskedLoad(type, address, alignment, mask, llvm::Constant::getNullValue(type))
                         : plain(type, place.offset);
}

void Evaluator::prefetch(const Place& place, Value* ahead) {
  if (place.offset->getType()->isVectorTy())
    return;
  Value* address = builder.CreateGEP(code.real, place.base, builder.CreateAdd(place.offset, ahead));
  builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {code.pointer},
                          {address, code.word(0), code.word(3), code.word(1)});
}

void Evaluator::store(const Place& place, Value* value) {
  const llvm::Align alignment(code.real->getScalarSizeInBits() / 8);
  const auto write = [&] {
    Value* address = builder.CreateGEP(code.real, place.base, place.offset);
    value = place.isVector ? likeLanes(value, laneNumbers(code.int32)) : value;
    if (place.offset->getType()->isVectorTy())
      builder.CreateMaskedScatter(value, address, alignment, place.lanes);
    else if (place.lanes != nullptr)
      builder.CreateMaskedStore(value, address, alignment, place.lanes);
    else
      builder.CreateAlignedStore(value, address, alignment);
  };
  if (place.exists != nullptr)
    code.when(place.exists, write);
  else
    write();
}

} // namespace tl::codegen
