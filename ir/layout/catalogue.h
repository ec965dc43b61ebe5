// The program with presence split from values: rules for every stored relation, and a layout and jobs for every real
// tensor.
#pragma once

#include "ir/equations/strata.h"
#include "ir/layout/layout.h"
#include "ir/passes/estimates.h"

#include <span>

namespace tl::ir {

/// A stratum, and how presence is kept while it runs.
struct Cycle {
  Stratum stratum;
  /// For a member whose presence changes with the steps or rounds, the tensor that is 1 where it is present.
  std::map<TensorId, TensorId> flags;
  /// For a recurrence, the index that counts its steps.
  Index clock;
  /// For one with an `until`: where it ends, in terms of the clock, and the members' filters while it runs.
  Expr stopsAt = never();
  std::map<TensorId, Expr> filtersWithin;
};

class Catalogue {
public:
  /// Adds tensors to `program`. Throws `ProgramError`.
  Catalogue(Program& program, const Surveys& surveys, const std::vector<Stratum>& strata);

  /// Where the expression is present, as a guard.
  Expr presence(const Expr& expr) const;
  /// A condition of the program as a guard.
  Expr guardOf(const Expr& condition) const;
  Expr presenceAt(TensorId tensor, const Exprs& indices) const;
  /// Without the filter.
  Expr inModes(const Layout& layout, const Exprs& indices) const;
  /// The expression with each `LastStep` in terms of a range, or of the clock of a recurrence that may stop early. Then
  /// the node that is left stands for the clock's last value.
  Expr withLastSteps(const Expr& expr) const;
  std::optional<Interval> boundedRangeOf(const Expr& bounded) const;

  /// None unless it is a stored relation.
  std::span<const Job> rulesOf(TensorId tensor) const;
  /// A stored relation that holds where the guard does, of its free indices in the given order. It is a new one only if
  /// no relation has that guard yet.
  Expr support(const std::vector<Index>& indices, const Expr& guard, TensorId owner);
  /// A relation with no rules yet, and about the size of where `guard` holds.
  TensorId addRelation(const std::vector<Index>& indices, const Expr& guard, TensorId owner, std::string_view role);
  void addRules(TensorId relation, const Exprs& indices, const Expr& guard, const Location& location);
  /// A real tensor with no jobs yet.
  TensorId addValues(TensorId owner, std::string_view role, Layout layout, Reducer combine = Reducer::Sum);

  double elements(TensorId tensor) const;
  double distinct(TensorId tensor, size_t axis) const;
  /// Of integers with no free index.
  double lengthOf(const Interval& interval) const;
  /// At least 2, since what a step does is planned to be done again.
  double stepsOfTraining() const;

  Program& program;
  /// Also for a relation in a cycle with reals, which is stored as nothing but its flags.
  std::map<TensorId, Layout> layouts;
  std::map<TensorId, std::vector<Job>> jobs;
  std::map<TensorId, std::shared_ptr<Cycle>> cycles;
  /// The relation that is loaded with a sparse real tensor, and that tensor.
  std::map<TensorId, TensorId> loadedWith;
  /// For tensors that are added here.
  std::map<TensorId, files::Survey> sizes;
  std::map<std::pair<TensorId, size_t>, Expr> lastSteps;

private:
  Estimates estimates;
  std::map<Expr, TensorId> supports;
};

/// Gives every tensor its jobs and its layout.
void splitPresence(Catalogue& catalogue, std::vector<Stratum> strata);

} // namespace tl::ir
