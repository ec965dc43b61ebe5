// Ties indices to axes and gives the classes their intervals. Some intervals follow from others, and whether an index
// is tied can depend on those, so what is left after the plain cases is settled in rounds.
#include "frontend/ranges/own_range.h"
#include "frontend/ranges/ranges.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

/// The indices that a position does arithmetic on, which leaves out those that only look a value up.
void collectArithmetic(const Expr& position, IndexSet& indices) {
  if (position.is(Op::Index))
    indices.insert(position->index());
  if (position->type == Type::Integer && !position.is(Op::Whole) && !position.is(Op::Extern))
    for (const Expr& operand : position->operands)
      collectArithmetic(operand, indices);
}

struct Use {
  AxisRef axis;
  Expr position;
};

/// A left index that stands inside arithmetic: it has a range of its own if that is on an array.
struct Shifted {
  Index index;
  TensorId target{};
  Origin origin;
  std::vector<Use> arithmetic, plain;
};

class IntervalInference {
public:
  explicit IntervalInference(Ranges& ranges) : ranges(ranges), draft(ranges.draft), program(ranges.program) {}

  void run() {
    for (const DeclaredRange& range : draft.declared)
      (range.impliedBy != nullptr ? sliced : written).insert(range.index);
    declared = draft.declared;
    addArrays(false);
    settleDeclared();
    for (const Tie& tie : draft.ties)
      meet(tie.index, tie.axis, true, ranges.spanOf(tie.index, draft.ownerOf(tie.axis.tensor).span));
    findShifted();
    for (size_t position = 0; position < program.equations.size(); ++position)
      tieEquation(position);
    for (const Steps::Recurrence& recurrence : ranges.steps.recurrences())
      for (const Index& index : recurrence.stepping)
        ranges.tie(index, ranges.nodeOf(*recurrence.stepping.begin()), ranges.spanOf(index, {}));
    addArrays(true);
    findImages();
    settleAll();
    for (const Steps::Recurrence& recurrence : ranges.steps.recurrences())
      if (!recurrence.stepping.empty())
        joinSteps(recurrence, *recurrence.stepping.begin());
    settleAll();
    findLastResorts();
  }

private:
  /// Whether a `.safetensors` axis is a plain interval is known only once it has met the others.
  void addArrays(bool fromTensorFiles) {
    for (const TensorId tensor : program.ids()) {
      const auto* input = std::get_if<Input>(&program[tensor].source);
      if (!program[tensor].isArray() ||
          fromTensorFiles != (input != nullptr && input->file.format == files::Format::Safetensors))
        continue;
      for (size_t axis = 0; axis < program[tensor].rank(); ++axis) {
        std::optional<TensorId>& within = program[tensor].axes[axis].within;
        if (fromTensorFiles && isLabelled({tensor, axis})) {
          within = labelsOf(tensor, axis);
          continue;
        }
        if (input != nullptr)
          within = program.interval(
              integer(0),
              Expr(Node{.op = Op::Size, .type = Type::Integer, .tensor = tensor, .integer = int64_t(axis)}));
        ranges.addExtent(ranges.nodeOf({tensor, axis}), {*program[*within].interval(), ranges.describe({tensor, axis}),
                                                         draft.ownerOf(tensor).span, tensor});
      }
    }
  }

  bool isLabelled(AxisRef axis) {
    if (program[axis.tensor].axes[axis.axis].type == Type::Symbol)
      return true;
    const RangeClass& shared = ranges.classes[ranges.nodeOf(axis)];
    const auto isSparse = [&](AxisRef other) {
      return !program[other.tensor].isArray() && !ranges.keepsToRanges(other.tensor);
    };
    const auto needsPositions = [&](AxisRef other) { return computedOn.contains(other) && !isSparse(other); };
    return shared.extents.empty() && std::ranges::none_of(shared.members, needsPositions) &&
           (std::ranges::any_of(shared.members, isSparse) || isReadAsInt(axis));
  }

  /// As in `T[i: int] = "t.safetensors"`.
  bool isReadAsInt(AxisRef axis) const {
    return std::ranges::any_of(draft.ownerOf(axis.tensor).definitions, [&](size_t position) {
      const ast::Statement& statement = draft.analysis.statements[position];
      if (statement.kind != ast::Statement::Kind::Read || axis.axis >= statement.head.operands.size())
        return false;
      const ast::Expr& index = statement.head[axis.axis];
      return !index.operands.empty() && index[0].is(ast::Kind::Name) && index[0].text == "int";
    });
  }

  TensorId labelsOf(TensorId tensor, size_t axis) {
    files::FileSpec file = std::get<Input>(program[tensor].source).file;
    file.columns = {std::to_string(axis)};
    const TensorId labels = draft.addTemporary(tensor, true, {program.freshIndices(tensor)[axis]});
    program[labels].isTemporary = false;
    program[labels].source = Input{std::move(file)};
    return labels;
  }

  static void forEachUse(const Expr& expr, bool isNegated, const std::function<void(const Use&, bool)>& action) {
    for (size_t at = 0; at < expr->operands.size(); ++at) {
      if (expr.is(Op::Access))
        action({{expr->tensor, at}, expr[at]}, isNegated);
      forEachUse(expr[at], isNegated || expr.is(Op::Not), action);
    }
  }

  void forEachUse(const Equation& equation, const std::function<void(const Use&, bool)>& action) const {
    forEachUse(equation.body, false, action);
    for (const Expr& position : equation.indices)
      forEachUse(position, false, action);
  }

  /// In the order of computing, so that the first one left over waits for no other.
  void findShifted() {
    for (const Stratum& stratum : ranges.strata)
      for (const TensorId target : stratum.tensors)
        for (const size_t position : ranges.definitions[target])
          forEachUse(program.equations[position], [&](const Use& use, bool) {
            if (use.position.is(Op::Index) || ranges.steps.isStepped(use.axis) ||
                program[use.axis.tensor].isTemporary || ranges.inSameCycle(use.axis.tensor, target))
              return;
            IndexSet indices;
            collectArithmetic(use.position, indices);
            for (const Index& index : indices - sliced)
              if (const Variable* variable = draft.variableOf(index); variable != nullptr && variable->isOnLeft) {
                const Origin& origin = draft.origins[position];
                std::deque<Shifted>& list = origin.ties ? shifted : shiftedInRules;
                if (!shiftedByIndex.contains(index))
                  shiftedByIndex[index] = &list.emplace_back(Shifted{index, target, origin});
                shiftedByIndex[index]->arithmetic.push_back(use);
              }
          });
    for (Shifted& entry : shifted)
      undecided.push_back(&entry);
  }

  void meet(const Index& index, AxisRef axis, bool ties, Span at) {
    if (ties && !ranges.steps.isStepped(axis))
      ranges.tie(index, axis, at);
    else
      ranges.classes[ranges.nodeOf(index)].met.push_back(axis);
  }

  void tieEquation(size_t position) {
    const Equation& equation = program.equations[position];
    const Origin& origin = draft.origins[position];
    const auto ties = [&](TensorId tensor) { return origin.ties || program[tensor].isTemporary; };
    for (size_t axis = 0; axis < equation.indices.size(); ++axis)
      if (const Expr& left = equation.indices[axis];
          left.is(Op::Index) && ties(equation.target) && !ranges.steps.isStepped({equation.target, axis}))
        ranges.tie(left->index(), {equation.target, axis}, ranges.spanOf(left->index(), origin.span));
    forEachUse(equation, [&](const Use& use, bool isNegated) {
      if (!use.position.is(Op::Index)) {
        IndexSet indices;
        collectArithmetic(use.position, indices);
        if (!indices.empty())
          computedOn.insert(use.axis);
        return;
      }
      const Index& index = use.position->index();
      const bool isTied = ties(use.axis.tensor) && !ranges.steps.isStepped(use.axis);
      if (!isTied &&
          (isNegated || (ranges.steps.isStepped(use.axis) && ranges.inSameCycle(use.axis.tensor, equation.target))))
        return;
      const auto entry = shiftedByIndex.find(index);
      const bool waits = entry != shiftedByIndex.end() && !program[use.axis.tensor].isTemporary;
      if (waits && !ranges.steps.isStepped(use.axis))
        entry->second->plain.push_back(use);
      if (!waits || !isTied)
        meet(index, use.axis, isTied, ranges.spanOf(index, origin.span));
    });
  }

  void findImages() {
    for (const TensorId tensor : program.ids())
      for (size_t axis = 0; axis < program[tensor].rank(); ++axis) {
        const auto isArithmetic = [&](size_t position) {
          const Expr& left = program.equations[position].indices[axis];
          return !left.is(Op::Index) && !left->free.empty() && !draft.concatenates(position, axis);
        };
        const std::vector<size_t>& equations = ranges.definitions[tensor];
        if (!program[tensor].isRelation && !equations.empty() && !ranges.steps.isStepped({tensor, axis}) &&
            std::ranges::all_of(equations, isArithmetic))
          images.push_back({tensor, axis});
      }
  }

  void addDeclared(const DeclaredRange& range, const Expr& length) {
    ranges.addExtent(ranges.nodeOf(range.index),
                     {{integer(0), gathered(length)},
                      range.impliedBy != nullptr ? range.impliedBy : fmt::format("'{}' as written", range.index.name),
                      range.span,
                      range.subject,
                      true});
  }

  bool settleDeclared() {
    return std::erase_if(declared, [&](const DeclaredRange& range) {
             const std::optional<Expr> length = ranges.measuredEarly(range.length);
             if (length)
               addDeclared(range, *length);
             return length.has_value();
           }) > 0;
  }

  /// An axis that is written with arithmetic is an array's if that fills it from 0 without gaps.
  bool settleImage(AxisRef axis) {
    std::optional<Interval> common;
    for (const size_t position : ranges.definitions[axis.tensor]) {
      const std::optional<Expr> left = ranges.measuredEarly(program.equations[position].indices[axis.axis]);
      const std::optional<Image> image = left ? imageOf(*left, ranges.boundsOf((*left)->free)) : std::nullopt;
      if (!image || !image->isExact || image->hull.begin != integer(0) || (common && common->end != image->hull.end))
        return false;
      common = image->hull;
    }
    const Span span = draft.origins[ranges.definitions[axis.tensor].front()].span;
    ranges.addExtent(ranges.nodeOf(axis), {*common, ranges.describe(axis), span, axis.tensor});
    return true;
  }

  std::optional<Interval> limitFrom(const Index& index, const Use& use) {
    const std::optional<Interval> bounds = ranges.boundsOf(ranges.nodeOf(use.axis));
    const std::optional<Expr> position = ranges.measuredEarly(use.position);
    if (!bounds || !position)
      return std::nullopt;
    return keepingInBounds(index, *position, *bounds, ranges.boundsOf((*position)->free - IndexSet{index}));
  }

  std::optional<Interval> ownRangeOf(const Shifted& entry, bool needsEveryAccess) {
    std::optional<Interval> range;
    for (const std::vector<Use>* uses : {&entry.arithmetic, &entry.plain})
      for (const Use& use : *uses) {
        const bool isArithmetic = uses == &entry.arithmetic;
        const std::optional<Interval> limit = isArithmetic || range ? limitFrom(entry.index, use) : std::nullopt;
        if (!limit && isArithmetic && needsEveryAccess)
          return std::nullopt;
        if (limit)
          range = intersection(range.value_or(Interval{integer(0), limit->end}), *limit);
      }
    return range;
  }

  bool isWritten(const Index& index) {
    const std::vector<Extent>& extents = ranges.classes[ranges.nodeOf(index)].extents;
    return written.contains(index) || (ranges.steps.isStep(index) && std::ranges::any_of(extents, &Extent::isDeclared));
  }

  /// Unless it is the last chance, it waits for every array that the index shifts along.
  bool settleShifted(const Shifted& entry, bool isLastChance) {
    const Span span = ranges.spanOf(entry.index, entry.origin.span);
    const auto isOnArray = [&](const Use& use) { return ranges.boundsOf(ranges.nodeOf(use.axis)).has_value(); };
    const std::optional<Interval> range = isWritten(entry.index) ? std::nullopt : ownRangeOf(entry, !isLastChance);
    const bool standsAlone = range || (isWritten(entry.index) && std::ranges::any_of(entry.arithmetic, isOnArray));
    if (!standsAlone && !isLastChance)
      return false;
    if (range && constantDifference(range->end, range->begin).value_or(1) <= 0)
      draft.analysis.report(Error(span, "no value of '{}' keeps every access in bounds", entry.index.name)
                                .help("write its range, as in {}: 8, to read 0 outside the array", entry.index.name));
    else if (range)
      ranges.addExtent(ranges.nodeOf(entry.index),
                       {*range, fmt::format("'{}', kept in bounds,", entry.index.name), span, entry.target});
    for (const Use& use : entry.plain)
      if (!standsAlone || !isOnArray(use))
        ranges.tie(entry.index, use.axis, span);
    return true;
  }

  void settleAll() {
    while (true) {
      bool moved = settleDeclared();
      moved |= std::erase_if(undecided, [&](const Shifted* entry) { return settleShifted(*entry, false); }) > 0;
      moved |= std::erase_if(images, [&](AxisRef axis) { return settleImage(axis); }) > 0;
      if (moved)
        continue;
      if (!undecided.empty()) {
        settleFirstStatement();
      } else if (!declared.empty()) {
        const DeclaredRange range = declared.front();
        declared.erase(declared.begin());
        addDeclared(range, ranges.measured(range.length, range.subject, range.span));
      } else {
        return;
      }
    }
  }

  /// Its indices are decided together, so that none limits another merely by coming first.
  void settleFirstStatement() {
    const size_t statement = undecided.front()->origin.statement;
    std::vector<Shifted*> unlimited;
    std::erase_if(undecided, [&](Shifted* entry) {
      if (entry->origin.statement == statement && !entry->plain.empty() && !ownRangeOf(*entry, false))
        unlimited.push_back(entry);
      return !unlimited.empty() && unlimited.back() == entry;
    });
    for (Shifted* entry : unlimited) {
      entry->arithmetic.clear();
      settleShifted(*entry, true);
    }
    if (unlimited.empty()) {
      settleShifted(*undecided.front(), true);
      undecided.erase(undecided.begin());
    }
  }

  /// For the indices of a recurrence that need not share the range of `stepping`.
  void joinSteps(const Steps::Recurrence& recurrence, const Index& stepping) {
    const size_t shared = ranges.nodeOf(stepping);
    const bool lacksValues = !ranges.holdsValues(shared);
    const bool lacksInterval = !ranges.boundsOf(shared);
    for (const Index& index : recurrence.feeding)
      if (lacksValues || !ranges.holdsValues(ranges.nodeOf(index)))
        ranges.tie(index, shared, ranges.spanOf(index, {}));
    IndexSet lenders;
    for (const auto& [index, held] : recurrence.resting)
      if ((ranges.steps.isStep(index) ? lacksInterval : lacksValues) && ranges.holdsValues(ranges.nodeOf(index)))
        lenders.insert(index);
    for (const Index& index : lenders)
      ranges.tie(index, shared, ranges.spanOf(index, {}));
    for (const auto& [index, held] : recurrence.resting) {
      // Sparse data limits a statement that only writes into the cycle, but not one that reads it.
      const size_t node = ranges.nodeOf(index);
      const bool hasOwn =
          ranges.steps.isStep(index) ? ranges.boundsOf(node).has_value() : ranges.holdsValuesFor(node, held.tensor);
      if (!hasOwn && !lenders.contains(index))
        coverSteps(index, held, stepping);
    }
  }

  void coverSteps(const Index& index, const Steps::Held& held, const Index& stepping) {
    const Span span = ranges.spanOf(index, draft.ownerOf(held.tensor).span);
    Exprs constants;
    for (const Expr& constant : held.constants)
      constants.push_back(ranges.measured(constant, held.tensor, span));
    if (const std::optional<Interval> shared = ranges.boundsOf(ranges.nodeOf(stepping))) {
      Interval all = *shared;
      for (const int64_t offset : held.offsets)
        all = spanning(all, {gathered(shared->begin + integer(offset)), gathered(shared->end + integer(offset))});
      for (const Expr& constant : constants)
        all = spanning(all, {constant, gathered(constant + integer(1))});
      ranges.addExtent(ranges.nodeOf(index), {all, fmt::format("'{}', at every step,", index.name), span, held.tensor});
    } else if (const std::optional<TensorId> values = ranges.rangeOf(stepping, held.tensor)) {
      const TensorId all = ranges.widened(*values, held.offsets, constants, held.tensor);
      ranges.classes[ranges.nodeOf(index)].met.push_back({all, 0});
    }
  }

  void findLastResorts() {
    for (const Shifted& entry : shiftedInRules)
      if (const std::optional<Interval> range = ownRangeOf(entry, false))
        ranges.lastResorts.emplace(entry.index, *range);
  }

  Ranges& ranges;
  Draft& draft;
  Program& program;
  IndexSet written, sliced;
  /// The axes that are read with arithmetic or a slice.
  std::set<AxisRef> computedOn;
  std::deque<Shifted> shifted, shiftedInRules;
  std::map<Index, Shifted*> shiftedByIndex;
  // What is still to be settled:
  std::vector<DeclaredRange> declared;
  std::vector<Shifted*> undecided;
  std::vector<AxisRef> images;
};

} // namespace

void inferIntervals(Ranges& ranges) {
  IntervalInference(ranges).run();
}

} // namespace tl::frontend
