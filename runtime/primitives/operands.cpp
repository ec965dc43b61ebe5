#include "runtime/primitives/operands.h"

#include <algorithm>

namespace tl::runtime {

using storage::absent;
using storage::Id;

SortedTuples::SortedTuples(const Session& session, uint32_t relation) {
  const storage::Trie& trie = *session.workers.front().tries[session.manifest.tensors[relation].built.front()];
  cells = trie.sorted;
  count = trie.size;
  width = trie.arity + 1;
}

void Numbering::add(Id id) {
  if (find(id) != absent)
    return;
  if (id >= mostDirect) {
    hashed.emplace(id, added.size());
  } else {
    if (id >= direct.size())
      direct.resize(2 * size_t{id} + 1, absent);
    direct[id] = uint32_t(added.size());
  }
  added.push_back(id);
}

HornProgram& HornProgram::of(Session& session, const PrimitiveCall& call) {
  std::shared_ptr<HornProgram>& kept = session.hornPrograms[{call.operands[0], call.operands[1]}];
  const std::array now{SortedTuples(session, call.operands[0]).all(), SortedTuples(session, call.operands[1]).all()};
  if (kept && std::ranges::equal(kept->sides, now, std::ranges::equal))
    return *kept;
  // The library allocates for itself. This is about what it takes to index a program.
  constexpr size_t bytesForEachTuple = 64;
  const size_t before = kept ? kept->accounted : 0;
  kept = std::make_shared<HornProgram>();
  kept->accounted = std::max(before, (now[0].size() + now[1].size()) / width * bytesForEachTuple);
  session.memory.account(kept->accounted - before);
  for (size_t side = 0; side < now.size(); ++side)
    kept->sides[side].assign(now[side].begin(), now[side].end());
  return *kept;
}

HornProgram::Closed& HornProgram::closed() {
  if (closure)
    return *closure;
  Numbering atoms((sides[0].size() + sides[1].size()) / width);
  for (const std::vector<Id>& cells : sides)
    for (size_t at = 0; at < cells.size(); at += width)
      atoms.add(cells[at + 1]);
  horn::Version start = horn::Version::prepare(rulesOver(atoms));
  return closure.emplace(Closed{std::move(atoms), std::move(start)});
}

horn::Oracle& HornProgram::oracle(const Numbering& atoms, horn::Constants constants) {
  auto known = oracles.find(constants);
  if (known == oracles.end() || known->second.atoms != atoms.ids())
    known = oracles.insert_or_assign(constants, Smooth{atoms.ids(), {rulesOver(atoms), constants}}).first;
  return known->second.oracle;
}

horn::Rules HornProgram::rulesOver(const Numbering& atoms) const {
  struct Side {
    std::span<const Id> rest;
    std::vector<horn::Atom> atoms;

    Id nextRule() const { return rest.empty() ? absent : rest.front(); }
  };
  horn::Rules rules(atoms.ids().size());
  std::array<Side, 2> both{{{sides[0]}, {sides[1]}}};
  for (Id rule = 0; (rule = std::min(both[0].nextRule(), both[1].nextRule())) != absent;) {
    for (Side& side : both)
      for (side.atoms.clear(); side.nextRule() == rule; side.rest = side.rest.subspan(width))
        if (side.atoms.emplace_back(atoms.find(side.rest[1])) == absent)
          horn::refuse("a rule has an atom that is outside the range of the state");
    rules.add(both[0].atoms, both[1].atoms);
  }
  return rules;
}

} // namespace tl::runtime
