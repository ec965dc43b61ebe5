// Integer expressions. Overflow is checked only where the ranges of the loops do not rule it out. Solving an equality
// makes sums that the program never wrote, so one that is only compared or looked up is exact instead.
#include "codegen/evaluator.h"
#include "ir/layout/bounds.h"
#include "runtime/worker.h"

#include <fmt/format.h>

#include <cmath>

namespace tl::codegen {

using ir::Op;

namespace {

constexpr double longestAxis = 0x1p40;
constexpr const char* overflowMessage = "this integer arithmetic overflows 64 bits";

bool mayOverflow(Range range) {
  return range.low < -0x1p62 || range.high > 0x1p62;
}

bool areOwnIds(Range range) {
  return range.low >= 0 && range.high <= INT32_MAX;
}

} // namespace

Range Evaluator::rangeOf(const Expr& expr) const {
  switch (expr->op) {
  case Op::Integer: return {double(expr->integer), double(expr->integer)};
  case Op::Size: return {1, longestAxis};
  case Op::Index:
    if (const auto clock = code.shared.clocks.find(expr->index()); clock != code.shared.clocks.end())
      return {clock->second.low, clock->second.high};
    return ranges.contains(expr->index()) ? ranges.at(expr->index()) : Range();
  case Op::Bounded: return {-longestAxis, longestAxis};
  case Op::Negate: return {-rangeOf(expr[0]).high, -rangeOf(expr[0]).low};
  case Op::FloorDivide:
    return rangeOf(expr[1]).low >= 1 ? Range{std::min(0.0, rangeOf(expr[0]).low), std::max(0.0, rangeOf(expr[0]).high)}
                                     : Range();
  case Op::Modulo: return rangeOf(expr[1]).low >= 1 ? Range{0, rangeOf(expr[1]).high} : Range();
  case Op::Add:
  case Op::Multiply:
  case Op::Call: break;
  default: return {};
  }
  Range total = rangeOf(expr[0]);
  for (const Expr& operand : std::span(expr->operands).subspan(1)) {
    const Range part = rangeOf(operand);
    const auto [least, most] =
        std::minmax({total.low * part.low, total.low * part.high, total.high * part.low, total.high * part.high});
    if (expr.is(Op::Add))
      total = {total.low + part.low, total.high + part.high};
    else if (expr.is(Op::Multiply))
      total = {std::max(least, -0x1p64), std::min(most, 0x1p64)};
    else if (expr->function == ir::Function::Min)
      total = {std::min(total.low, part.low), std::min(total.high, part.high)};
    else
      total = {std::max(total.low, part.low), std::max(total.high, part.high)};
  }
  return total;
}

Value* Evaluator::indexValue(const Expr& index) {
  if (const auto clock = code.shared.clocks.find(index->index()); clock != code.shared.clocks.end())
    return code.slot(clock->second.slot, code.int64);
  if (hasLanes(index)) {
    Value* numbers = laneNumbers(code.int64);
    return builder.CreateAdd(likeLanes(recall(Aspect::FirstLane, index), numbers), numbers);
  }
  Value* id = recall(Aspect::Id, index);
  Value* isOwn = areOwnIds(rangeOf(index)) ? builder.getTrue() : builder.CreateICmpSGE(id, code.word(0));
  Value* holder = code.loadFixed(code.pointer, code.offset(code.worker, offsetof(runtime::Worker, wideIntegers)));
  const auto wide = [&]() -> Value* {
    llvm::LoadInst* table = builder.CreateLoad(code.pointer, holder);
    table->setAtomic(llvm::AtomicOrdering::Acquire);
    return builder.CreateLoad(code.int64, builder.CreateGEP(code.int64, table, builder.CreateAnd(id, INT32_MAX)));
  };
  return code.choose(isOwn, [&] { return builder.CreateZExt(id, code.int64); }, wide, true);
}

Value* Evaluator::idOf(const Expr& expr, bool adds) {
  if (expr->type == ir::Type::Symbol)
    return evaluate(expr);
  for (const Aspect aspect : {Aspect::Id, adds ? Aspect::Id : Aspect::FoundId})
    if (Value* known = recall(aspect, expr))
      return known;
  Value* sum = adds ? nullptr : wideSum(expr);
  Value* value = sum != nullptr ? narrowed(sum).first : evaluate(expr);
  const auto own = [&] { return builder.CreateTrunc(value, code.int32); };
  const auto wide = [&] {
    return adds ? TL_CALL(code, tlInternInteger, code.worker, value) : TL_CALL(code, tlFindInteger, code.worker, value);
  };
  Value* isOwn = areOwnIds(rangeOf(expr)) ? builder.getTrue() : builder.CreateICmpULE(value, code.integer(INT32_MAX));
  Value* id = code.choose(isOwn, own, wide, true);
  if (sum != nullptr)
    id = builder.CreateSelect(narrowed(sum).second, id, code.word(storage::absent));
  return remember(adds ? Aspect::Id : Aspect::FoundId, expr, id);
}

Value* Evaluator::wideSum(const Expr& expr) {
  if (expr->type != ir::Type::Integer || (!expr.is(Op::Add) && !expr.is(Op::Negate)) || hasLanes(expr) ||
      !mayOverflow(rangeOf(expr)))
    return nullptr;
  llvm::Type* wide = builder.getInt128Ty();
  Value* total = llvm::ConstantInt::get(wide, 0);
  for (const Expr& operand : expr->operands) {
    Value* term = wideSum(operand);
    total = builder.CreateAdd(total, term != nullptr ? term : builder.CreateSExt(evaluate(operand), wide));
  }
  return expr.is(Op::Negate) ? builder.CreateNeg(total) : total;
}

std::pair<Value*, Value*> Evaluator::narrowed(Value* wide) {
  Value* low = builder.CreateTrunc(wide, code.int64);
  return {low, builder.CreateICmpEQ(builder.CreateSExt(low, wide->getType()), wide)};
}

Value* Evaluator::arithmetic(Op op, Value* a, Value* b, bool isChecked) {
  unify(a, b);
  if (!isChecked)
    return op == Op::Add      ? builder.CreateNSWAdd(a, b)
           : op == Op::Negate ? builder.CreateNSWSub(a, b)
                              : builder.CreateNSWMul(a, b);
  const auto intrinsic = op == Op::Add      ? llvm::Intrinsic::sadd_with_overflow
                         : op == Op::Negate ? llvm::Intrinsic::ssub_with_overflow
                                            : llvm::Intrinsic::smul_with_overflow;
  Value* result = builder.CreateBinaryIntrinsic(intrinsic, a, b);
  faultIf(builder.CreateExtractValue(result, 1), overflowMessage);
  return builder.CreateExtractValue(result, 0);
}

Value* Evaluator::division(const Expr& expr) {
  Value* a = evaluate(expr[0]);
  Value* b = evaluate(expr[1]);
  unify(a, b);
  const auto constant = [&](int64_t value) { return llvm::ConstantInt::getSigned(a->getType(), value); };
  const bool isQuotient = expr.is(Op::FloorDivide);
  if (const Range top = rangeOf(expr[0]), bottom = rangeOf(expr[1]); top.low >= 0 && bottom.low >= 1) {
    // Vectors have a quick division by a constant at 32 bits only.
    llvm::Type* type =
        std::max(top.high, bottom.high) < INT32_MAX ? a->getType()->getWithNewBitWidth(32) : a->getType();
    const auto operation = isQuotient ? llvm::Instruction::UDiv : llvm::Instruction::URem;
    return builder.CreateZExt(
        builder.CreateBinOp(operation, builder.CreateTrunc(a, type), builder.CreateTrunc(b, type)), a->getType());
  }
  if (rangeOf(expr[1]).low < 1) {
    Value* isZero = builder.CreateIsNull(b);
    Value* wraps =
        builder.CreateAnd(builder.CreateICmpEQ(a, constant(INT64_MIN)), builder.CreateICmpEQ(b, constant(-1)));
    faultIf(isZero, "this integer division is by zero");
    if (isQuotient)
      faultIf(wraps, overflowMessage);
    b = builder.CreateSelect(builder.CreateOr(isZero, wraps), constant(1), b);
  }
  Value* remainder = builder.CreateSRem(a, b);
  Value* roundedUp =
      builder.CreateAnd(builder.CreateIsNotNull(remainder), builder.CreateIsNeg(builder.CreateXor(remainder, b)));
  if (isQuotient)
    return builder.CreateSub(builder.CreateSDiv(a, b), builder.CreateZExt(roundedUp, a->getType()));
  return builder.CreateSelect(roundedUp, builder.CreateAdd(remainder, b), remainder);
}

Value* Evaluator::whole(const Expr& expr) {
  Value* value = builder.CreateFPExt(number(expr[0]), builder.getDoubleTy());
  // From here on a real may be the rounding of another integer.
  const int exactBits = plan.program.precision == 32 ? 24 : 53;
  Value* fits = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value),
                                      llvm::ConstantFP::get(value->getType(), double(int64_t{1} << exactBits)));
  Value* result = builder.CreateSelect(fits, builder.CreateFPToSI(value, code.int64), code.integer(0));
  faultIf(builder.CreateFCmpUNE(builder.CreateSIToFP(result, value->getType()), value),
          fmt::format("an index must be a whole number, but this is {{}}; a real counts as whole only below 2^{}",
                      exactBits),
          "r", {builder.CreateBitCast(value, code.int64)});
  return result;
}

Value* Evaluator::bounded(const Expr& expr) {
  Value* value = evaluate(expr[0]);
  const ir::Interval& range = plan.ranges.at({expr->tensor, expr->integer});
  if (range.begin->type != ir::Type::Integer)
    return value;
  Value* begin = evaluate(range.begin);
  Value* end = evaluate(range.end);
  Value* isInside = builder.CreateAnd(builder.CreateICmpSGE(value, begin), builder.CreateICmpSLT(value, end));
  faultIf(builder.CreateNot(isInside),
          fmt::format("index {{}} is outside axis {} of '{}', which runs from {{}} to {{}}", expr->integer + 1,
                      plan.program[expr->tensor].name),
          "iii", {value, begin, builder.CreateSub(end, code.integer(1))});
  return guards.empty() ? value : builder.CreateSelect(isInside, value, begin);
}

Value* Evaluator::computeInteger(const Expr& expr) {
  switch (expr->op) {
  case Op::Integer: return code.integer(expr->integer);
  case Op::Index: return indexValue(expr);
  case Op::Negate: return arithmetic(Op::Negate, code.integer(0), evaluate(expr[0]), mayOverflow(rangeOf(expr)));
  case Op::FloorDivide:
  case Op::Modulo: return division(expr);
  case Op::Whole: return whole(expr);
  case Op::Bounded: return bounded(expr);
  case Op::LastStep: return code.slot(code.shared.clocks.at(plan.clocks.at(expr->tensor)).slot, code.int64);
  case Op::Size: {
    const auto& source = *std::ranges::find(plan.manifest.sources, uint32_t(expr->tensor),
                                            plan.program[expr->tensor].isRelation ? &runtime::Source::relation
                                                                                  : &runtime::Source::values);
    return code.slot(source.sizeSlots + uint32_t(expr->integer), code.int64);
  }
  case Op::Call: {
    Value* a = evaluate(expr[0]);
    Value* b = evaluate(expr[1]);
    unify(a, b);
    return builder.CreateSelect(
        expr->function == ir::Function::Min ? builder.CreateICmpSLT(a, b) : builder.CreateICmpSGT(a, b), a, b);
  }
  default: break;
  }
  const bool isChecked = mayOverflow(rangeOf(expr)) || std::ranges::any_of(expr->operands, [&](const Expr& part) {
                           return mayOverflow(rangeOf(part));
                         });
  Value* total = evaluate(expr[0]);
  for (const Expr& operand : std::span(expr->operands).subspan(1))
    total = expr.is(Op::Add) && operand.is(Op::Negate) ? arithmetic(Op::Negate, total, evaluate(operand[0]), isChecked)
                                                       : arithmetic(expr->op, total, evaluate(operand), isChecked);
  return total;
}

} // namespace tl::codegen
