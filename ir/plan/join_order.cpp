#include "ir/plan/join_order.h"

#include "ir/layout/bounds.h"
#include "ir/plan/atom_shape.h"

#include <algorithm>
#include <cmath>

namespace tl::plan {
namespace {

/// Of a loop's values, at least this share is taken to pass the other atoms. Rules are written to match.
constexpr double leastMatching = 0.4;
/// Scanning one row and probing another is this much slower than starting from the shorter, if their lengths vary.
constexpr double skewPenalty = 2.5;
/// Of adding a whole row, for each member. The rows that recursion gives are the longer and denser.
constexpr double rowShare = 0.5;
constexpr double recursiveRowShare = 0.15;
/// A search for one witness is not trusted to end sooner than this.
constexpr double leastWitnessShare = 0.25;

struct AtomState {
  /// The columns that have values, in the order in which they got them.
  Order columns;
  /// How many different prefixes those have.
  double prefixes = 1;
  /// So many of the columns start its trie. With no more than that it is only looked up, whole.
  size_t passed = 0;
  /// What has been counted for that trie.
  double paid = 0;
  /// The share that will match, for the columns that are not tested yet.
  double pending = 1;
  bool drives = false;
};

struct State {
  std::vector<Binder> binders;
  std::vector<AtomState> atoms;
  IndexSet known;
  double count = 1;
  double cost = 0;
  bool scatters = false;
};

/// An atom that has the index that is being bound.
struct Member {
  size_t atom;
  double fanout;
};

class Search {
public:
  Search(const Context& context, const Join& join) : context(context), catalogue(context.catalogue), join(join) {
    double scale = 1;
    for (const Expr& atom : join.atoms)
      if (!context.growing.contains(atom->tensor) && !catalogue.cycles.contains(atom->tensor))
        scale = std::max(scale, catalogue.elements(atom->tensor));
    for (const Expr& atom : join.atoms)
      shapes.emplace_back(context, atom, scale, std::ranges::any_of(join.atoms, isDelta));
  }

  std::optional<JoinOrder> run() {
    std::vector<State> beam{start()};
    const size_t width = join.unknown.size() <= 3 ? 8 : join.unknown.size() <= 12 ? 32 : 2;
    for (size_t bound = 0; bound < join.unknown.size(); ++bound) {
      std::vector<State> next;
      for (const State& state : beam)
        for (const Index& index : inOrderOfDelta(state, candidates(state)))
          extend(state, index, next);
      if (next.empty())
        return std::nullopt;
      if (bound + 1 == join.unknown.size())
        std::ranges::for_each(next, [this](State& state) { finish(state); });
      beam = bestOf(std::move(next), width, join.unknown.size() - bound - 1);
    }
    return result(beam.front());
  }

private:
  /// States that have bound the same indices face much the same future, so a few of each kind are kept.
  static std::vector<State> bestOf(std::vector<State> states, size_t width, size_t stepsLeft) {
    std::vector<std::pair<double, size_t>> outlooks;
    for (const State& state : states)
      outlooks.emplace_back(state.cost + 3 * double(stepsLeft) * state.count, outlooks.size());
    std::ranges::sort(outlooks);
    constexpr int mostAlike = 3;
    std::map<IndexSet, int> alike;
    std::vector<State> best;
    for (const auto& outlook : outlooks)
      if (State& state = states[outlook.second]; best.size() < width && ++alike[state.known] <= mostAlike)
        best.push_back(std::move(state));
    return best;
  }

  void advance(AtomState& state, size_t atom, uint32_t column) const {
    state.columns.push_back(column);
    state.prefixes = std::max(state.prefixes, shapes[atom].prefixes(state.columns));
  }

  /// What it would add to the cost to follow the atom's columns in a trie.
  double surcharge(const State& state, size_t atom) const {
    return std::max(0.0, shapes[atom].price(state.atoms[atom].columns) - state.atoms[atom].paid);
  }
  void follow(State& state, size_t atom) const {
    const double more = surcharge(state, atom);
    state.cost += more;
    state.atoms[atom].paid += more;
    state.atoms[atom].passed = state.atoms[atom].columns.size();
  }

  State start() const {
    State state{.atoms = std::vector<AtomState>(join.atoms.size()), .known = join.known};
    for (size_t atom = 0; atom < join.atoms.size(); ++atom)
      for (const uint32_t column : context.writtenOrder(join.atoms[atom]->tensor))
        if (isSubset(join.atoms[atom][column]->free, join.known))
          advance(state.atoms[atom], atom, column);
    return state;
  }

  /// Estimates know nothing of how columns go together, so they choose only among orders whose shape is safe.
  IndexSet candidates(const State& state) const {
    const IndexSet rest = join.unknown - state.known;
    // A round must start from its delta, or it would cost as much as the other relations however little was new.
    const auto delta = std::ranges::find_if(join.atoms, isDelta);
    if (state.binders.empty() && delta != join.atoms.end() && overlaps((*delta)->free, rest))
      return (*delta)->free & rest;
    // Sums of reals do better to start from their head.
    if (!join.isBoolean && !join.head.empty())
      return rest;
    IndexSet inAtoms, reached, shared;
    for (size_t atom = 0; atom < join.atoms.size(); ++atom) {
      const IndexSet open = join.atoms[atom]->free & rest;
      inAtoms = inAtoms | open;
      if (!state.atoms[atom].columns.empty()) {
        shared = shared | (reached & open);
        reached = reached | open;
      }
    }
    // Two atoms that have been entered are matched in full before either branches, and nothing is joined with all of a
    // relation while a row will do.
    IndexSet chosen = shared.empty() ? reached : shared;
    if (chosen.empty())
      return rest;
    // To go on through one atom costs no more than that atom.
    for (const Expr& atom : join.atoms)
      if ((delta == join.atoms.end() || &atom == &*delta) &&
          std::ranges::all_of(state.binders, [&](const Binder& binder) { return atom.uses(binder.index); }))
        chosen = chosen | (atom->free & rest);
    for (const Index& index : rest)
      if (!inAtoms.contains(index) || solvingTest(state, index))
        chosen.insert(index);
    return chosen;
  }

  /// A wide delta is read as it is stored. To reorder it would cost more than most rules do.
  IndexSet inOrderOfDelta(const State& state, const IndexSet& indices) const {
    constexpr size_t wide = 4;
    const auto delta = std::ranges::find_if(join.atoms, isDelta);
    if (delta == join.atoms.end() || (*delta)->operands.size() < wide || !overlaps(indices, (*delta)->free))
      return indices;
    const auto atom = size_t(delta - join.atoms.begin());
    const Order& columns = state.atoms[atom].columns;
    if (!shapes[atom].isStored(columns))
      return indices;
    const Expr& next = (*delta)[context.writtenOrder((*delta)->tensor)[columns.size()]];
    return overlaps(next->free, join.unknown) ? (indices - (*delta)->free) | next->free : indices;
  }

  std::optional<size_t> solvingTest(const State& state, const Index& index) const {
    for (size_t test = 0; test < join.tests.size(); ++test)
      if (join.tests[test].is(Op::Equal) && isSubset(join.tests[test]->free - IndexSet{index}, state.known) &&
          solutionFor(index, join.tests[test]))
        return test;
    return std::nullopt;
  }

  void extend(const State& state, const Index& index, std::vector<State>& next) const {
    if (const auto test = solvingTest(state, index))
      return bind(state, {Step::Kind::Let, index, {*test}}, next);
    if (std::ranges::any_of(join.atoms, [&](const Expr& atom) { return atom.uses(index); }))
      return bind(state, {Step::Kind::Scan, index}, next);
    if (const Bounds bounds = boundsOn(index, join.tests, state.known); bounds.isComplete())
      bind(state, {Step::Kind::Count, index, {}, catalogue.lengthOf(bounds.interval())}, next);
  }

  /// Adds the state that makes do with the tries that there are, and the one that builds whichever would help.
  void bind(State state, const Binder& binder, std::vector<State>& next) const {
    std::vector<Member> members;
    for (size_t atom = 0; atom < join.atoms.size(); ++atom) {
      const Exprs& operands = join.atoms[atom]->operands;
      const auto column = uint32_t(std::ranges::find(operands, variable(binder.index)) - operands.begin());
      if (column == operands.size())
        continue;
      const double before = state.atoms[atom].prefixes;
      advance(state.atoms[atom], atom, column);
      members.push_back({atom, state.atoms[atom].prefixes / before});
    }
    const bool isScan = binder.kind == Step::Kind::Scan;
    const auto startsRound = [&](const Member& member) {
      return state.binders.empty() && isDelta(join.atoms[member.atom]);
    };
    std::ranges::stable_sort(members, {},
                             [&](const Member& member) { return startsRound(member) ? 0 : member.fanout; });
    const auto isAtHand = [&](const Member& member) { return surcharge(state, member.atom) == 0; };
    const auto isRow = [&](const Member& member) { return state.atoms[member.atom].columns.size() > 1; };
    // All of a relation is scanned inside another loop only if a row cannot be.
    const auto isSafe = [&](const Member& member) { return isRow(member) || std::ranges::none_of(members, isRow); };
    const auto isHandy = [&](const Member& member) { return isAtHand(member) && isSafe(member); };
    const bool mayBuy = !std::all_of(members.begin() + (isScan ? 1 : 0), members.end(), isAtHand);
    if (mayBuy)
      next.push_back(stepped(state, binder, members, true));
    if (isScan && !startsRound(members.front()) && !isHandy(members.front()) && std::ranges::any_of(members, isHandy)) {
      std::vector<Member> handy = members;
      std::ranges::stable_partition(handy, isHandy);
      next.push_back(stepped(state, binder, handy, false));
    }
    if (!mayBuy || !isScan || startsRound(members.front()) || isSafe(members.front()))
      next.push_back(stepped(std::move(state), binder, members, false));
  }

  /// A scan draws from the first member. The others are tested now if their tries allow it, or if it `buysTries`.
  State stepped(State state, Binder binder, const std::vector<Member>& members, bool buysTries) const {
    const bool isScan = binder.kind == Step::Kind::Scan;
    double domain = binder.iterations;
    for (const Member& member : members)
      domain = std::max(domain, shapes[member.atom].distinct(state.atoms[member.atom].columns.back()));
    double share = 1;
    double probes = 0;
    if (isScan) {
      follow(state, members.front().atom);
      state.atoms[members.front().atom].drives = true;
      binder.sources = {members.front().atom};
      binder.iterations = members.front().fanout;
      probes = 1;
    }
    for (const Member& member : std::span(members).subspan(isScan ? 1 : 0)) {
      AtomState& progress = state.atoms[member.atom];
      progress.pending *= std::min(1.0, std::sqrt(member.fanout / domain));
      const bool isFollowed = buysTries || surcharge(state, member.atom) == 0;
      const bool isWhole = progress.columns.size() == join.atoms[member.atom]->operands.size();
      if (isFollowed)
        follow(state, member.atom);
      if (isFollowed || isWhole)
        share *= std::exchange(progress.pending, 1);
      probes += isFollowed ? 1 : isWhole ? double(progress.columns.size() - progress.passed) : 0;
      // Which of two rows is shorter is known only at run time. A whole relation is quick to probe, and rarely shorter.
      if (!isScan || progress.columns.size() == 1 || binder.sources.size() > 1)
        continue;
      if (isFollowed) {
        binder.sources.push_back(member.atom);
        progress.drives = true;
      } else if (state.atoms[members.front().atom].columns.size() > 1) {
        probes *= skewPenalty;
      }
    }
    const double matches = std::max(binder.iterations * share, leastMatching * std::min(binder.iterations, 1.0));
    charge(state, binder, std::max(probes, 1.0), matches, addsRow(state, binder, members.size()));
    binder.count = state.count;
    state.known.insert(binder.index);
    state.binders.push_back(std::move(binder));
    return state;
  }

  void charge(State& state, const Binder& binder, double probes, double matches, bool isWholeRow) const {
    const bool isSettled = isSubset(join.head, state.known);
    double tried = binder.iterations;
    if (isSettled && join.isBoolean) {
      tried *= std::clamp(1 / matches, leastWitnessShare, 1.0);
      matches = std::min(1.0, matches);
    }
    const bool isLast = state.binders.size() + 1 == join.unknown.size();
    const double share = !isWholeRow                                            ? 1
                         : isLast && shapes[binder.sources.front()].isRecursive ? recursiveRowShare
                                                                                : rowShare;
    state.cost += state.count * (2 + tried * probes * share);
    state.count *= isWholeRow ? std::max(std::min(matches, 1.0), matches * share) : matches;
    state.scatters = state.scatters || (!isSettled && !join.head.contains(binder.index));
  }

  /// Whether this step and all after it only carry the last columns of one atom to the last of the head.
  bool addsRow(const State& state, const Binder& binder, size_t atoms) const {
    const size_t levels = join.unknown.size() - state.binders.size();
    if (!join.isBoolean || atoms != 1 || binder.kind != Step::Kind::Scan || join.headOrder.size() < levels)
      return false;
    const auto tail = std::span(join.headOrder).last(levels);
    const Expr& source = join.atoms[binder.sources.front()];
    return tail.front() == variable(binder.index) && std::ranges::all_of(tail, [&](const Expr& column) {
             const auto usesIt = [&](const Expr& other) { return overlaps(other->free, column->free); };
             return column.is(Op::Index) && !state.known.contains(column->index()) && usesIt(source) &&
                    std::ranges::count_if(join.atoms, usesIt) == 1 && std::ranges::none_of(join.tests, usesIt);
           });
  }

  void finish(State& state) const {
    // A level of the head is looked up again whenever its index, or one before it, changes.
    double lookups = 0;
    for (size_t depth = 0; depth + 1 < join.headOrder.size(); ++depth) {
      for (size_t step = 0; step < state.binders.size(); ++step)
        if (join.headOrder[depth].uses(state.binders[step].index))
          lookups = std::max(lookups, std::min(state.binders[step].count, state.count));
      state.cost += 2 * lookups;
    }
    state.cost += state.count * join.leafCost * (state.scatters && !join.isBoolean ? 2 : 1);
    for (const auto& [indices, cost] : join.slices) {
      double changes = 1;
      for (const Binder& binder : state.binders)
        changes = indices.contains(binder.index) ? binder.count : changes;
      state.cost += cost * changes;
    }
    if (join.isBoolean || context.repetitions == 1)
      return;
    // Another order is built once, but reaches the values through their positions each time.
    constexpr double costOfPosition = 6;
    for (size_t atom = 0; atom < join.atoms.size(); ++atom)
      if (state.atoms[atom].drives && !shapes[atom].isStored(state.atoms[atom].columns))
        state.cost += costOfPosition * state.count;
    // Threads cannot share a loop that comes back to the same elements.
    constexpr double costOfOneThread = 3;
    if (overlaps(join.head, join.unknown) && !join.head.contains(state.binders.front().index))
      state.cost *= costOfOneThread;
  }

  JoinOrder result(const State& state) const {
    JoinOrder order{.binders = state.binders, .cost = state.cost};
    for (size_t atom = 0; atom < join.atoms.size(); ++atom) {
      Order columns = state.atoms[atom].columns;
      // A wildcard can be left out only at the end of a trie.
      if (columns.size() == join.atoms[atom]->operands.size())
        columns.resize(state.atoms[atom].passed);
      order.columns.push_back(shapes[atom].completed(std::move(columns)));
    }
    return order;
  }

  const Context& context;
  const Catalogue& catalogue;
  const Join& join;
  std::vector<AtomShape> shapes;
};

} // namespace

std::optional<JoinOrder> orderJoin(const Context& context, const Join& join) {
  return Search(context, join).run();
}

} // namespace tl::plan
