// Points, the memory of values, and conditions.
#include "codegen/evaluator.h"

#include "ir/passes/overview.h"
#include "runtime/storage/row.h"

namespace tl::codegen {

using ir::Op;
using ir::Type;

Evaluator::Evaluator(Function& code, const plan::Kernel* kernel, ir::Location location)
    : code(code), builder(code.builder), plan(code.plan), kernel(kernel), location(std::move(location)), scopes(1) {}

Evaluator::Key Evaluator::keyOf(Aspect aspect, const Expr& expr) const {
  uint64_t point = 0;
  for (const Axis& axis : axes)
    if (overlaps(axis.indices, expr->free))
      point = point * axis.tile.copies + axis.copy;
  return {aspect, expr, point};
}

Value* Evaluator::recall(Aspect aspect, const Expr& expr) const {
  const Key key = keyOf(aspect, expr);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope)
    if (const auto found = scope->find(key); found != scope->end())
      return found->second;
  return nullptr;
}

Value* Evaluator::remember(Aspect aspect, const Expr& expr, Value* value) {
  return scopes.back()[keyOf(aspect, expr)] = value;
}

void Evaluator::scoped(const std::function<void()>& body) {
  const ir::IndexSet bound = boundIndices;
  scopes.emplace_back();
  body();
  scopes.pop_back();
  boundIndices = bound;
}

bool Evaluator::isBound(const ir::IndexSet& indices) const {
  return std::ranges::all_of(indices, [&](const ir::Index& index) {
    return boundIndices.contains(index) || code.shared.clocks.contains(index) ||
           (kernel != nullptr && std::ranges::count(kernel->keys, index) != 0);
  });
}

void Evaluator::forEachPoint(const ir::IndexSet& uses, const std::function<void()>& visit) {
  std::vector<size_t> used;
  std::vector<unsigned> copies;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    copies.push_back(axes[axis].copy);
    if (overlaps(axes[axis].indices, uses))
      used.push_back(axis);
  }
  // With the lanes' copies innermost, a scalar is used up before the next is loaded.
  std::ranges::stable_partition(used, [&](size_t axis) { return axes[axis].tile.lanes == 1; });
  const std::function<void(size_t)> walk = [&](size_t level) {
    if (level == used.size())
      return visit();
    for (unsigned copy = 0; copy < axes[used[level]].tile.copies; ++copy) {
      axes[used[level]].copy = copy;
      walk(level + 1);
    }
  };
  walk(0);
  for (size_t axis = 0; axis < copies.size(); ++axis)
    axes[axis].copy = copies[axis];
}

const Evaluator::Axis* Evaluator::laneAxis() const {
  const auto found = std::ranges::find_if(axes, [](const Axis& axis) { return axis.tile.lanes > 1; });
  return found != axes.end() ? &*found : nullptr;
}

bool Evaluator::hasLanes(const Expr& expr) const {
  return laneAxis() != nullptr && overlaps(laneAxis()->indices, expr->free);
}

Value* Evaluator::tail() const {
  return laneAxis()->tails[laneAxis()->copy];
}

Value* Evaluator::laneNumbers(llvm::Type* type) {
  std::vector<llvm::Constant*> numbers;
  while (numbers.size() < laneAxis()->tile.lanes)
    numbers.push_back(llvm::ConstantInt::get(type, numbers.size()));
  return llvm::ConstantVector::get(numbers);
}

Value* Evaluator::likeLanes(Value* value, Value* model) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(model->getType());
  return vector != nullptr && !value->getType()->isVectorTy()
             ? builder.CreateVectorSplat(vector->getNumElements(), value)
             : value;
}

void Evaluator::unify(Value*& a, Value*& b) {
  a = likeLanes(a, b);
  b = likeLanes(b, a);
}

Value* Evaluator::both(Value* a, Value* b) {
  if (a == nullptr || b == nullptr)
    return a != nullptr ? a : b;
  unify(a, b);
  return builder.CreateAnd(a, b);
}

Value* Evaluator::select(Value* condition, Value* a, Value* b) {
  if (condition == nullptr)
    return a;
  a = likeLanes(a, condition);
  unify(a, b);
  return builder.CreateSelect(condition, a, b);
}

void Evaluator::under(const Expr& condition, const std::function<void()>& body) {
  if (condition == ir::always())
    return body();
  guards.push_back(condition);
  body();
  guards.pop_back();
}

void Evaluator::faultIf(Value* isBad, const std::string& message, const std::string& kinds,
                        const std::vector<Value*>& arguments) {
  const auto inAnyLane = [&](Value* flags) {
    return flags->getType()->isVectorTy() ? builder.CreateOrReduce(flags) : flags;
  };
  const auto report = [&] {
    const Exprs held = std::exchange(guards, {});
    const bool tookFirstLane = std::exchange(takesFirstLane, false);
    for (const Expr& guard : held) {
      isBad = both(isBad, evaluate(guard));
      guards.push_back(guard);
    }
    takesFirstLane = tookFirstLane;
    const auto [known, isNew] = messages.try_emplace(message);
    if (isNew)
      known->second = plan.addMessage(location, message, kinds);
    code.when(inAnyLane(isBad->getType()->isVectorTy() ? both(isBad, tail()) : isBad),
              [&] { code.fault(known->second, arguments); });
  };
  code.when(inAnyLane(isBad), [&] { scoped(report); }, true);
}

Value* Evaluator::evaluate(const Expr& expr) {
  const Aspect aspect = takesFirstLane && hasLanes(expr) ? Aspect::FirstLane : Aspect::Value;
  if (Value* known = recall(aspect, expr))
    return known;
  Value* value = !packings.empty() && packings.contains({reducing, expr}) ? loadPacked(expr) : compute(expr);
  // Under another guard the same fault may count.
  return guards.empty() || !ir::mayFault(expr) ? remember(aspect, expr, value) : value;
}

Value* Evaluator::firstLane(const Expr& expr) {
  const bool before = std::exchange(takesFirstLane, true);
  Value* value = evaluate(expr);
  takesFirstLane = before;
  return value;
}

Value* Evaluator::cell(const Expr& expr) {
  return builder.CreateZExt(evaluate(expr), code.int64);
}

Value* Evaluator::compute(const Expr& expr) {
  switch (expr->type) {
  case Type::Integer: return computeInteger(expr);
  case Type::Real: return computeReal(expr);
  case Type::Condition: return computeCondition(expr);
  case Type::Symbol: break;
  }
  if (expr.is(Op::Symbol))
    return code.word(plan.symbolId(expr->text));
  if (expr.is(Op::Index))
    return recall(Aspect::Id, expr);
  std::vector<Value*> parts;
  uint64_t symbols = 0;
  for (const Expr& part : expr->operands) {
    if (parts.size() == 64)
      throw ir::ProgramError(location, "'cat' takes at most 64 parts");
    symbols |= part->type == Type::Symbol ? uint64_t{1} << parts.size() : 0;
    parts.push_back(cell(part));
  }
  return TL_CALL(code, tlConcatenate, code.worker, code.array(code.int64, parts), code.word(uint32_t(parts.size())),
                 builder.getInt64(symbols));
}

Value* Evaluator::comparison(const Expr& expr) {
  using Predicate = llvm::CmpInst::Predicate;
  const size_t kind = size_t(expr->op) - size_t(Op::Equal);
  const bool isReal = expr->type == Type::Real;
  const auto side = [&](const Expr& operand) {
    Value* sum = isReal || hasLanes(expr) ? nullptr : wideSum(operand);
    return sum != nullptr ? sum : isReal ? number(operand) : evaluate(operand);
  };
  Value* a = side(expr[0]);
  Value* b = side(expr[1]);
  if (a->getType()->isIntegerTy(128) || b->getType()->isIntegerTy(128)) {
    a = builder.CreateSExt(a, builder.getInt128Ty());
    b = builder.CreateSExt(b, builder.getInt128Ty());
  }
  if (expr[0]->type == Type::Symbol && (expr.is(Op::Less) || expr.is(Op::LessEqual))) {
    a = TL_CALL(code, tlCompareSymbols, code.worker, a, b);
    b = code.word(0);
  }
  unify(a, b);
  constexpr std::array onReals{Predicate::FCMP_OEQ, Predicate::FCMP_UNE, Predicate::FCMP_OLT, Predicate::FCMP_OLE};
  constexpr std::array onIntegers{Predicate::ICMP_EQ, Predicate::ICMP_NE, Predicate::ICMP_SLT, Predicate::ICMP_SLE};
  return builder.CreateCmp((isReal ? onReals : onIntegers)[kind], a, b);
}

Value* Evaluator::computeCondition(const Expr& expr) {
  switch (expr->op) {
  case Op::Access:
    if (expr->operands.empty())
      return builder.CreateIsNotNull(countUnder(expr));
    return builder.CreateICmpNE(slotOf(expr), code.word(storage::absent));
  case Op::Present: return comparison(expr[0]);
  case Op::Not: return builder.CreateNot(evaluate(expr[0]));
  case Op::Exists: return witness(expr);
  case Op::Match: {
    std::vector<std::string>& patterns = plan.manifest.patterns;
    patterns.push_back(expr->text);
    return builder.CreateIsNotNull(
        TL_CALL(code, tlMatch, code.worker, code.word(uint32_t(patterns.size() - 1)), evaluate(expr[0])));
  }
  case Op::Any: {
    Value* any = builder.getFalse();
    for (const Expr& part : expr->operands) {
      Value* holds = evaluate(part);
      unify(any, holds);
      any = builder.CreateOr(holds, any);
    }
    return any;
  }
  case Op::Multiply: {
    Exprs factors = expr->operands;
    std::ranges::stable_partition(factors, std::not_fn(ir::mayFault));
    Value* all = nullptr;
    for (const Expr& factor : factors) {
      all = both(all, evaluate(factor));
      guards.push_back(factor);
    }
    guards.resize(guards.size() - factors.size());
    return all != nullptr ? all : builder.getTrue();
  }
  default: return comparison(expr);
  }
}

} // namespace tl::codegen
