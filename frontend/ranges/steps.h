// The axes and indices that recurrences step through.
#pragma once

#include "frontend/lower/draft.h"
#include "ir/equations/strata.h"

namespace tl::frontend {

class Steps {
public:
  /// A step of one statement that another equation defines too.
  struct Contested {
    ir::Expr step;
    /// That the statement is not where the other equation is on the tensor's other stepped axes.
    ir::Expr isElsewhere;
    /// The positions that it would read, and that its own statement writes for step 0.
    ir::Exprs predecessors;
    int64_t written = 0;
    int direction = 1;
  };
  /// The steps that a tensor holds: the shared range, that range moved by each offset, and the constants.
  struct Held {
    TensorId tensor{};
    std::set<int64_t> offsets;
    std::set<ir::Expr> constants;
  };
  /// Each statement's index is in one of these.
  struct Recurrence {
    /// Of the statements that read the cycle: they share one range.
    ir::IndexSet stepping;
    /// Of those that only write into it: they join that range if one of the two lacks values.
    ir::IndexSet feeding;
    /// Of those that stay on a step of a tensor that holds more than the shared range, as `i` does in
    /// `D[i, j + 1] min= D[i, j] + 1` beside `D[i + 1, j] min= D[i, j] + 1`.
    std::map<ir::Index, Held> resting;
  };

  Steps(const Draft& draft, const std::vector<ir::Stratum>& strata);

  bool isStepped(AxisRef axis) const { return stepped.contains(axis); }
  /// Whether its statement reads the cycle along it.
  bool isStep(const ir::Index& index) const { return contested.contains(index); }
  /// Whether its statement writes along it, and does not read that recurrence.
  bool feeds(const ir::Index& index) const { return feeders.contains(index); }
  const std::vector<Recurrence>& recurrences() const { return all; }
  /// `range` at the index, without the steps that are skipped, for an equation that has `indices`.
  ir::Expr factorFor(const ir::Program& program, const ir::Index& index, TensorId range,
                     const ir::IndexSet& indices) const;

private:
  void add(const Draft& draft, const ir::Definitions& definitions, const ir::Stratum& cycle, const ir::Stratum& level);

  std::set<AxisRef> stepped;
  ir::IndexSet feeders;
  std::vector<Recurrence> all;
  std::map<ir::Index, std::vector<Contested>> contested;
};

} // namespace tl::frontend
