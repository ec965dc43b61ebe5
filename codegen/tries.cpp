// Looking atoms up in tries, and scanning them.
#include "codegen/evaluator.h"
#include "runtime/storage/trie.h"

namespace tl::codegen {
namespace {

Expr elementOf(ir::TensorId relation, Exprs indices) {
  return ir::access(relation, ir::Type::Condition, std::move(indices));
}

} // namespace

Expr prefixOf(const Expr& atom) {
  ir::Node node = *atom;
  node.operands.pop_back();
  return Expr(std::move(node));
}

Value* Evaluator::sizeOf(Value* trie) {
  return code.loadFixed(code.int64, code.offset(trie, offsetof(storage::Trie, size)));
}

void Evaluator::markProbed(const Expr& atom, size_t depth) {
  plan.manifest.tries[plan.trieNumbers[size_t(atom->integer)]].probedDepths |= uint64_t{1} << depth;
}

bool Evaluator::isQueued(const Expr& fresh) const {
  return !kernel->keys.empty() && plan.manifest.tensors[size_t(fresh->tensor)].grown.empty();
}

RowReader Evaluator::readerOf(const Expr& atom) {
  return {code, rowOf(atom), plan.manifest.tries[plan.trieNumbers[size_t(atom->integer)]], atom->operands.size()};
}

Value* Evaluator::countUnder(const Expr& atom) {
  return readerOf(atom).count();
}

Value* Evaluator::slotOf(const Expr& atom) {
  if (Value* known = recall(Aspect::Slot, atom))
    return known;
  markProbed(atom, atom->operands.size() - 1);
  const RowReader row = readerOf(prefixOf(atom));
  Value* id = idOf(atom->operands.back());
  return remember(Aspect::Slot, atom, kernel != nullptr && !kernel->isSlight ? row.find(id) : row.callFind(id));
}

Value* Evaluator::rowOf(const Expr& atom) {
  static_assert(offsetof(storage::Trie, root) == 0);
  if (atom->operands.empty())
    return trieOf(atom);
  if (Value* known = recall(Aspect::Row, atom))
    return known;
  Value* isFound = evaluate(atom);
  Value* slot = slotOf(atom);
  Value* child = readerOf(prefixOf(atom)).child(slot);
  return remember(Aspect::Row, atom, builder.CreateSelect(isFound, child, emptyRowIn(*code.unit.module)));
}

Value* Evaluator::positionAt(const Expr& atom) {
  Value* position = slotOf(atom);
  if (atom->operands.size() > 1)
    position = builder.CreateAdd(position, readerOf(prefixOf(atom)).base());
  return builder.CreateZExt(position, code.int64);
}

void Evaluator::noteFound(const Expr& atom) {
  const plan::TrieUse& use = plan.tries[size_t(atom->integer)];
  const size_t arity = use.order.size();
  if (atom->operands.empty())
    return;
  if (atom->operands.size() < arity) {
    Value* slot = slotOf(atom);
    remember(Aspect::Row, atom, readerOf(prefixOf(atom)).child(slot));
    return;
  }
  if (plan.manifest.tries[plan.trieNumbers[size_t(atom->integer)]].isNumbered)
    notePosition(atom, positionAt(atom));
}

void Evaluator::noteRange(const Expr& atom, size_t level) {
  const ir::Index& index = atom[level]->index();
  const auto within = plan.program[atom->tensor].axes[plan.tries[size_t(atom->integer)].order[level]].within;
  const ir::Interval* interval = within ? plan.program[*within].interval() : nullptr;
  // A check of a range must not assume that range.
  if (interval != nullptr && interval->begin.is(ir::Op::Integer) && interval->end.is(ir::Op::Integer) &&
      kernel->action != plan::Kernel::Action::Fault)
    ranges[index] = {double(interval->begin->integer), double(interval->end->integer)};
  else
    ranges.erase(index);
}

void Evaluator::notePosition(const Expr& atom, Value* position) {
  const plan::TrieUse& use = plan.tries[size_t(atom->integer)];
  const size_t arity = use.order.size();
  Exprs byAxis(arity);
  for (size_t level = 0; level < arity; ++level)
    byAxis[use.order[level]] = atom[level];
  if (!std::ranges::is_sorted(use.order))
    position = builder.CreateZExt(cellAt(atom, position, arity), code.int64);
  remember(Aspect::Position, elementOf(use.relation, byAxis), position);
}

Value* Evaluator::positionIn(ir::TensorId relation, const Exprs& indices, Place& place) {
  const Expr element = elementOf(relation, indices);
  if (Value* known = recall(Aspect::Position, element))
    return known;
  ir::Node node = *element;
  node.integer = plan.numbering.at(relation);
  const Expr atom(std::move(node));
  place.exists = both(place.exists, evaluate(atom));
  Value* known = recall(Aspect::SoughtPosition, element);
  return known != nullptr ? known : remember(Aspect::SoughtPosition, element, positionAt(atom));
}

void Evaluator::bindCopy(const plan::Step& step, Value* position) {
  if (step.kind == plan::Step::Kind::Count) {
    remember(step.tile.lanes > 1 ? Aspect::FirstLane : Aspect::Value, ir::variable(step.index), position);
    return;
  }
  const Expr& atom = step.atoms.front();
  notePosition(atom, position);
  for (size_t column = step.given; step.tile.lanes == 1 && column < atom->operands.size(); ++column) {
    remember(Aspect::Id, atom[column], cellAt(atom, position, column));
    noteRange(atom, column);
  }
  emitPrefetches(step, position);
}

void Evaluator::emitScan(const plan::Step& step, const std::function<void(llvm::BasicBlock*)>& inside) {
  const Expr& atom = step.atoms.front();
  Value* scratch = code.word(scratchInUse++);
  plan.manifest.scratchCount = std::max(plan.manifest.scratchCount, scratchInUse);
  const RowReader row = readerOf(prefixOf(atom));
  const std::pair outerChunk = innerChunk;
  Chunk chunk{code.word(0), code.word(1)};
  if (step.isSplit)
    chunk = outerChunk.first != nullptr ? outerChunk : Chunk(code.function->getArg(1), code.function->getArg(2));
  const auto isLaterSplit = [&](const plan::Step& other) { return other.isSplit && &other > &step; };
  const bool sharesInside = step.isSplit && std::ranges::any_of(kernel->nests.front().steps, isLaterSplit);
  if (step.atoms.size() > 1)
    for (const Expr& each : step.atoms)
      markProbed(each, each->operands.size() - 1);
  const auto [keys, begin, end, rest] = step.atoms.size() > 1
                                            ? row.scanCommon(rowOf(prefixOf(step.atoms.back())), scratch, chunk)
                                            : row.scan(scratch, chunk, sharesInside);
  innerChunk = sharesInside ? rest : outerChunk;
  code.loop(begin, end, 1, [&](Value* position, llvm::BasicBlock* next) {
    scoped([&] {
      boundIndices.insert(step.index);
      noteRange(atom, atom->operands.size() - 1);
      remember(Aspect::Id, ir::variable(step.index),
               builder.CreateLoad(code.int32, builder.CreateGEP(code.int32, keys, position)));
      if (step.atoms.size() == 1)
        remember(Aspect::Slot, atom, builder.CreateTrunc(position, code.int32));
      for (const Expr& found : step.atoms) {
        remember(Aspect::Value, found, builder.getTrue());
        noteFound(found);
      }
      if (!step.prefetches.empty())
        emitPrefetches(step, positionAt(atom));
      inside(next);
    });
  });
  innerChunk = outerChunk;
  --scratchInUse;
}

void Evaluator::prepareLookups(const plan::Nest& nest, size_t position) {
  const auto isReady = [&](const Expr& operand) {
    return operand->operands.empty() && isBound(operand->free) && !hasLanes(operand);
  };
  const std::function<void(const Expr&)> prepare = [&](const Expr& part) {
    if (part->bindsIndices())
      return plan::visit(kernel->nests[size_t(part->integer)], 0, prepare);
    if (ir::isAtom(part)) {
      Expr prefix = part;
      while (!std::ranges::all_of(prefix->operands, isReady) ||
             (!prefix->operands.empty() && prefix->operands.size() == plan.program[part->tensor].rank()))
        prefix = prefixOf(prefix);
      forEachPoint(prefix->free, [&] { rowOf(prefix); });
    } else if (part.is(ir::Op::Access)) {
      for (const ir::Mode& mode : plan.layouts.at(part->tensor).modes) {
        const Exprs indices = mode.select(part->operands);
        Place place;
        if (std::ranges::all_of(indices, isReady))
          forEachPoint(ir::freeIndices(indices), [&] {
            plan.program[mode.relation].interval() != nullptr ? evaluate(indices.front())
                                                              : positionIn(mode.relation, indices, place);
          });
      }
    }
  };
  plan::visit(nest, position + 1, prepare);
  for (const Expr& read : &nest == kernel->nests.data() ? actionReads : Exprs())
    ir::visit(read, prepare);
}

} // namespace tl::codegen
