// What passes ask about a program as a whole.
#pragma once

#include "ir/equations/arrays.h"
#include "ir/passes/estimates.h"

namespace tl::ir {

/// Whether training changes the tensor, whatever its equations say.
bool isState(const Program& program, TensorId tensor);
/// The tensors that queries, outputs and training name.
std::set<TensorId> rootsOf(const Program& program);
/// The tensors that are used other than by an equation's or a query's access, and so must stay whole.
std::set<TensorId> pinnedTensors(const Program& program);
/// Makes the checks about `from` apply when `to` is needed too.
void inheritChecks(Program& program, TensorId from, TensorId to);
/// Whether evaluating it can end the program with a fault, overflow aside.
bool mayFault(const Expr& expr);
/// About how many steps training takes; 1 if there is none.
double trainingSteps(const Program& program, const Estimates& estimates);

/// The cycles and the training loop of a program as a pass found it.
class Dependence {
public:
  explicit Dependence(const Program& program);

  /// Null for a tensor on no cycle.
  const Stratum* cycleOf(TensorId tensor) const;
  /// Whether `expr` reads the cycle that `owner` lies on.
  bool readsCycle(const Expr& expr, TensorId owner) const;
  /// Whether it depends on training's state.
  bool varies(TensorId tensor) const { return varying.contains(tensor); }
  bool varies(const Expr& expr) const;
  /// Whether it depends on the batch.
  bool followsBatch(const Expr& expr) const;
  /// Whether each step of training computes it.
  bool isInStep(TensorId tensor) const { return inStep.contains(tensor); }
  /// Records the equation of a new tensor that holds a part of one of `owner`'s.
  void notePart(const Equation& equation, TensorId owner);
  void noteVarying(TensorId tensor) { varying.insert(tensor); }

  const std::vector<Stratum> strata;

private:
  std::map<TensorId, const Stratum*> cycles;
  std::set<TensorId> varying, batched, inStep;
};

/// What a pass that compares costs works with.
struct Overview : Dependence {
  Overview(Program& program, const Surveys& surveys, bool isEager);

  /// How often `expr` is computed if it is made a tensor for an equation of `owner` to read.
  double repetitionsOf(const Expr& expr, TensorId owner) const;

  Program& program;
  Estimates estimates;
  /// See `PassOptions::eager`.
  const bool isEager;

private:
  const double steps;
};

} // namespace tl::ir
