#include "ir/equations/expr.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <tuple>

namespace tl::ir {
namespace {

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29);
}

auto fieldsOf(const Node& node) {
  return std::tuple_cat(std::make_tuple(node.op, node.type, node.tensor, node.integer,
                                        std::bit_cast<uint64_t>(node.real), node.function, node.reducer,
                                        node.normaliser),
                        std::tie(node.text, node.indices, node.operands));
}

} // namespace

Index Index::fresh(std::string name, Type type) {
  static std::atomic<uint32_t> count = 0;
  return {++count, type, std::move(name)};
}

Expr::Expr() {
  static const Expr always{Node{}};
  node = always.node;
}

Expr::Expr(Node made) {
  made.free = freeIndices(made.operands);
  if (made.op == Op::Index)
    made.free.insert(made.index());
  // Indices stay out of the hash, so that the order of expressions does not depend on how many were made before.
  made.hash = mix(mix(static_cast<uint64_t>(made.op), static_cast<uint64_t>(made.tensor)), made.integer);
  made.hash = mix(made.hash, std::bit_cast<uint64_t>(made.real));
  if (made.op == Op::Symbol)
    made.hash = mix(made.hash, std::hash<std::string>()(made.text));
  for (const Expr& operand : made.operands)
    made.hash = mix(made.hash, operand->hash);
  if (made.bindsIndices())
    for (const Index& bound : made.indices)
      made.free.erase(bound);
  node = std::make_shared<const Node>(std::move(made));
}

bool Expr::operator==(const Expr& other) const {
  return node == other.node || (node->hash == other->hash && fieldsOf(*node) == fieldsOf(*other));
}

bool Expr::operator<(const Expr& other) const {
  if (node == other.node)
    return false;
  if (node->hash != other->hash)
    return node->hash < other->hash;
  const auto differing = std::ranges::mismatch(node->operands, other->operands);
  if (differing.in1 != node->operands.end() && differing.in2 != other->operands.end())
    return *differing.in1 < *differing.in2;
  return fieldsOf(*node) < fieldsOf(*other);
}

void visit(const Expr& expr, const std::function<void(const Expr&)>& visitor) {
  visitor(expr);
  for (const Expr& operand : expr->operands)
    visit(operand, visitor);
}

bool containsIf(const Expr& expr, const std::function<bool(const Expr&)>& predicate) {
  return predicate(expr) ||
         std::ranges::any_of(expr->operands, [&](const Expr& operand) { return containsIf(operand, predicate); });
}

bool containsOp(const Expr& expr, Op op) {
  return containsIf(expr, [op](const Expr& part) { return part.is(op); });
}

IndexSet freeIndices(const Exprs& exprs) {
  IndexSet indices;
  for (const Expr& expr : exprs)
    indices.insert(expr->free.begin(), expr->free.end());
  return indices;
}

bool isSubset(const IndexSet& part, const IndexSet& whole) {
  return std::ranges::all_of(part, [&](const Index& index) { return whole.contains(index); });
}

bool overlaps(const IndexSet& a, const IndexSet& b) {
  return std::ranges::any_of(a, [&](const Index& index) { return b.contains(index); });
}

IndexSet operator|(IndexSet a, const IndexSet& b) {
  a.insert(b.begin(), b.end());
  return a;
}

IndexSet operator&(IndexSet a, const IndexSet& b) {
  std::erase_if(a, [&](const Index& index) { return !b.contains(index); });
  return a;
}

IndexSet operator-(IndexSet a, const IndexSet& b) {
  std::erase_if(a, [&](const Index& index) { return b.contains(index); });
  return a;
}

} // namespace tl::ir
