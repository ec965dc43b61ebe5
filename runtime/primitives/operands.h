// A primitive's relations, in the forms that the Horn library takes.
#pragma once

#include "runtime/horn/batch.h"
#include "runtime/horn/oracle.h"
#include "runtime/session.h"

namespace tl::runtime {

/// The tuples of a numbered relation, in order, each followed by its position.
struct SortedTuples {
  SortedTuples(const Session& session, uint32_t relation);

  const storage::Id* operator[](size_t tuple) const { return cells + tuple * width; }
  std::span<const storage::Id> all() const { return {cells, count * width}; }

  const storage::Id* cells = nullptr;
  size_t count = 0;
  size_t width = 0;
};

/// Numbers ids from 0, in the order in which they are added.
class Numbering {
public:
  /// About how many will be added.
  explicit Numbering(size_t expected) : mostDirect(4 * expected + 1024) {}

  void add(storage::Id id);
  /// `storage::absent` if it was not added.
  uint32_t find(storage::Id id) const {
    if (id < mostDirect)
      return id < direct.size() ? direct[id] : storage::absent;
    const auto found = hashed.find(id);
    return found == hashed.end() ? storage::absent : found->second;
  }
  const std::vector<storage::Id>& ids() const { return added; }

private:
  struct Hash {
    size_t operator()(storage::Id id) const { return id * 0x9E3779B97F4A7C15ULL >> 32; }
  };

  size_t mostDirect;
  std::vector<storage::Id> added;
  std::vector<uint32_t> direct;
  tsl::robin_map<storage::Id, uint32_t, Hash> hashed;
};

/// It is kept while `Body` and `Head` stay the same: for another call, each step of training, or a host's next run.
struct HornProgram {
  struct Closed {
    Numbering atoms;
    horn::Version start;
    std::unique_ptr<horn::Batch> batch;
  };
  struct Smooth {
    std::vector<storage::Id> atoms;
    horn::Oracle oracle;
  };

  /// That of the call's first two operands.
  static HornProgram& of(Session& session, const PrimitiveCall& call);

  Closed& closed();
  /// Throws `Fault` for an atom that `atoms` lacks.
  horn::Oracle& oracle(const Numbering& atoms, horn::Constants constants);

private:
  /// A tuple is a rule, an atom and its position.
  static constexpr size_t width = 3;

  horn::Rules rulesOver(const Numbering& atoms) const;

  /// Copies of the relations' sorted tuples.
  std::array<std::vector<storage::Id>, 2> sides;
  /// The most bytes that it, or one that it replaced, has been counted for.
  size_t accounted = 0;
  std::optional<Closed> closure;
  std::map<horn::Constants, Smooth> oracles;
};

} // namespace tl::runtime
