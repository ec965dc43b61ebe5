// Finding statements that can run together a block at a time, and whether that pays.
#pragma once

#include "ir/plan/effects.h"

namespace tl::plan {

/// An access to reals, with its indices for each mode.
struct Touch {
  /// For an update that is written over training's state, that state.
  TensorId tensor{};
  std::vector<Exprs> byMode;
};

/// A kernel or a fill, alone or within a recurrence.
struct Part {
  Job job;
  /// None for a fill.
  std::optional<uint32_t> kernel;
  /// The target's is first.
  std::vector<Touch> touches;
  IndexSet clocks;
  /// In nanoseconds each time, and how often the recurrences around it run it.
  double work = 0, runs = 1;

  TensorId target() const { return touches.front().tensor; }
};
using Parts = std::vector<Part>;

std::vector<Touch> touchesOf(const Context& context, const Kernel& kernel);
Job jobOfFill(const Context& context, const Statement& fill);
/// In the order of the statement's tree; none unless all of it can be planned again.
Parts partsOf(const Context& context, const Statement& statement);
/// What it has for one value of the clocks.
double bytesOf(const Context& context, const Touch& touch, const IndexSet& clocks);

/// A run of statements with no barrier.
struct Segment {
  Statements statements;
  std::vector<Effects> effects;
  std::vector<Parts> parts;
};

struct Member {
  const Part* part = nullptr;
  /// Its indices for each axis.
  std::vector<Exprs> elements;
  /// Whether it reduces over some of them.
  bool reduces = false;
};

struct Region {
  /// All but the last have blocks of one element.
  std::vector<BlockAxis> axes;
  Precedence::Set statements;
  std::vector<Member> members;
  /// For each tensor that it writes, the mode on each axis; none where the blocks add to the same elements.
  std::map<TensorId, std::vector<std::optional<size_t>>> modes;
  /// Those that nothing else touches, so that one block of them is enough.
  std::set<TensorId> own;
  /// In nanoseconds: the work of all members, and how much of it is saved.
  double work = 0, gain = 0;

  /// Whether the touch stays within the member's block, if the region writes its tensor.
  bool confines(const Member& member, const Touch& touch) const;
};

/// Which kernels, by number, touch each tensor. A tensor that anything else uses has `runtime::none` among them.
using Users = std::map<TensorId, std::set<uint32_t>>;

/// The best region around a part of the statement at `seed`, whether or not it gains.
std::optional<Region> bestRegion(const Context& context, const Segment& segment, const Precedence& precedence,
                                 const Users& users, size_t seed, const Part& part);

/// For a part whose value has one reduction over the elements, with more to do after it: that reduction.
std::optional<Expr> reductionOver(const Part& part, const IndexSet& elements);

} // namespace tl::plan
