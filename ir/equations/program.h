// Equations: the first level of the IR. `verify.h` states its invariant.
#pragma once

#include "ir/equations/build.h"
#include "runtime/files/file_spec.h"
#include "runtime/horn/operator.h"

#include <deque>
#include <stdexcept>
#include <variant>

namespace tl::ir {

/// A place in the source; the column counts characters from 1.
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// A fault in the user's program that is found after the front end.
class ProgramError : public std::runtime_error {
public:
  ProgramError(Location location, const std::string& message)
      : std::runtime_error(message), location(std::move(location)) {}
  Location location;
};

struct Axis {
  Type type = Type::Symbol;
  /// A unary relation known to hold every value that is present on this axis. An array's is its `Interval`.
  std::optional<TensorId> within;
};

/// Defined by its equations; with none, it is absent everywhere.
struct Computed {};
/// The unary relation of the integers `begin <= i < end`, which is never stored. The bounds have no free index.
struct Interval {
  Expr begin, end;
};
/// Facts or single elements: one literal for each axis in each row, with no row twice.
struct Elements {
  std::vector<Exprs> rows;
  /// One for each row; none for a relation.
  std::vector<double> values;
};
/// An array written out, row-major.
struct Literal {
  std::vector<double> values;
};
struct Input {
  files::FileSpec file;
};
/// Computed by the runtime from whole tensors. It lies on no cycle.
struct Primitive {
  runtime::Operator kind{};
  std::vector<TensorId> operands;
  /// For LatentGamma, a scalar; without it, it runs until it has settled.
  std::optional<TensorId> steps;
  bool hasPaperConstants = false;
};

struct Tensor {
  /// Unique in the program.
  std::string name;
  bool isRelation = false;
  std::vector<Axis> axes;
  /// How the values that its equations send to one element are combined. Relations use `or`.
  Reducer combine = Reducer::Sum;
  std::variant<Computed, Interval, Elements, Literal, Input, Primitive> source;
  /// Its equations give only the value that training starts from.
  bool isLearned = false;
  /// Holds a part of another tensor's equation, so in a numeric fixpoint it does not lag a round behind.
  bool isTemporary = false;
  Location location;

  size_t rank() const { return axes.size(); }
  bool isComputed() const { return std::holds_alternative<Computed>(source); }
  const Interval* interval() const { return std::get_if<Interval>(&source); }
  const Primitive* primitive() const { return std::get_if<Primitive>(&source); }
  /// Whether it has no equations, and is present on the whole box of its axes' ranges.
  bool isArray() const;
  /// All that a primitive is computed from, its ranges included; none for any other tensor.
  std::vector<TensorId> primitiveInputs() const;
};

/// For every value of the free indices at which `body` is present, combines `body` into `target` at `indices`.
/// A relation's body is a product of conditions and comparisons of reals, all of which must hold.
struct Equation {
  TensorId target{};
  Exprs indices;
  Expr body;
  Location location;

  IndexSet allIndices() const { return freeIndices(indices) | body->free; }
  /// The indices that are not on the left.
  IndexSet reducedIndices() const { return body->free - freeIndices(indices); }
};

/// A fault to report if `violation` holds for some values of its free indices.
struct Check {
  /// The check matters only if this tensor is needed.
  TensorId subject{};
  Expr violation;
  /// `{}` stands for each of `arguments` in turn: integers or symbols, of the same indices.
  std::string message;
  Exprs arguments;
  Location location;
};

/// Prints the elements of `tensor` that match `indices`: constants, and indices that may repeat.
struct Query {
  TensorId tensor{};
  Exprs indices;
  /// The name to print, and whether to print the elements as facts.
  std::string name;
  bool asFacts = false;
  /// Whether a lone element that is absent is printed as 0.
  bool absentIsZero = false;
  Location location;
};

/// Outputs with the same path, which only `.safetensors` allows, go into one file.
struct Output {
  TensorId tensor{};
  files::FileSpec file;
  Location location;
};

enum class Optimiser : uint8_t { Sgd, Adam, AdamW };

struct Training {
  TensorId loss{};
  bool maximize = false;
  Optimiser optimiser = Optimiser::Sgd;
  /// Expressions with no free index, by the option's name: `rate`, `clip`, `momentum`, `decay`, `epochs`, `steps`
  /// and `batch`. Only those that the program gives are here.
  std::map<std::string, Expr> options;
  /// The names of the indices to batch, reduced at the top of the loss or of scalars that it is built from.
  std::vector<std::string> batchIndices;
  /// A scalar with no equations, which counts the steps.
  std::optional<TensorId> counter;
  std::optional<TensorId> best;
  Location location;
};

/// What `Training` is lowered to. A tensor that depends on no state is computed once, before the first step; one that a
/// step needs is computed at each step; queries and outputs are computed from the last state.
struct TrainingLoop {
  /// After each step `state`, a learned tensor, takes the values of `next`. It stays present where it started.
  struct Update {
    TensorId state{}, next{};
    /// False for the optimiser's own state.
    bool isParameter = false;
  };
  std::vector<Update> updates;
  /// State with no equations: a scalar that counts steps from 0.
  TensorId counter{};
  /// A scalar that each step computes, to report under the user's name for it.
  TensorId loss{};
  std::string lossName;
  /// Scalars that depend on no state.
  std::optional<TensorId> epochs, steps;
  struct Batching {
    /// A relation and a scalar that depend on no state.
    TensorId examples{}, size{};
    /// State with no equations: the relation that holds this step's share of `examples`.
    TensorId batch{};
  };
  std::optional<Batching> batching;
  /// A scalar that is computed from the state after each epoch.
  std::optional<TensorId> best;
  /// Of the model and the optimiser as they were written, for checkpoints.
  uint64_t fingerprint = 0;
  Location location;
};

struct Program {
  /// A deque, so that a reference to a tensor outlives the adding of another.
  std::deque<Tensor> tensors;
  std::vector<Equation> equations;
  std::vector<Check> checks;
  /// From `until`: unary relations of a step. The recurrence that one reads ends after the first step in it.
  std::vector<TensorId> stops;
  std::vector<Query> queries;
  std::vector<Output> outputs;
  /// At most one of these is set.
  std::optional<Training> training;
  std::optional<TrainingLoop> loop;
  int precision = 64;

  Tensor& operator[](TensorId id) { return tensors[static_cast<size_t>(id)]; }
  const Tensor& operator[](TensorId id) const { return tensors[static_cast<size_t>(id)]; }
  std::vector<TensorId> ids() const;

  /// Adds the tensor, with a suffix on its name if that is taken.
  TensorId add(Tensor tensor);
  /// The one relation with these bounds.
  TensorId interval(const Expr& begin, const Expr& end);
  /// Adds a temporary named after `owner`, with an axis for each of `indices` and no equation.
  TensorId addTemporary(TensorId owner, bool isRelation, const Exprs& indices, Reducer combine = Reducer::Sum);
  Expr access(TensorId tensor, Exprs indices) const;
  /// A fresh index for each axis.
  Exprs freshIndices(TensorId tensor) const;

private:
  std::map<std::string, int> nameUses;
  std::map<Exprs, TensorId> intervals;
};

/// The positions in `equations` of each tensor's equations.
class Definitions {
public:
  explicit Definitions(const Program& program);
  /// None for a tensor that was added later.
  const std::vector<size_t>& operator[](TensorId tensor) const;

private:
  std::vector<std::vector<size_t>> positions;
};

/// Adds each tensor that `expr` names to `tensors`.
void collectTensors(const Expr& expr, std::set<TensorId>& tensors);
/// Every `Access` in the equation, those in index positions included.
Exprs accessesIn(const Equation& equation);

} // namespace tl::ir
