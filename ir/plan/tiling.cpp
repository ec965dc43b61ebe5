#include "ir/plan/tiling.h"

#include "ir/plan/caches.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tl::plan {
namespace {

/// A bit for each dimension.
using Mask = uint64_t;

constexpr double firstCacheBytes = 40'000;
constexpr double nearBytes = 200'000;

/// What a part of an expression costs for each register that it fills.
struct Item {
  Mask uses = 0;
  double operations = 0;
  bool isLoad = false;
  Mask contiguous = 0;
  /// How much of its tensor the kernel reads.
  double bytes = 0;
  /// Whether dimensions and clocks alone choose its elements.
  bool isRegular = false;
  /// Whether each iteration takes it to another line of a tensor that no near cache holds.
  bool jumps = false;
  /// For an inequality, the length of the loop that it bounds. It costs only where it differs within a tile.
  double bounded = 0;
};

struct Level {
  std::vector<Item> items;
  std::vector<Level> reductions;
  std::vector<size_t> dimensions;
  double count = 1;
  Mask uses = 0, own = 0;
  bool isBox = true;
};

struct Choice {
  std::vector<std::pair<size_t, Tile>> tiles;
  Mask lane = 0, rows = 0;
  unsigned lanes = 1;
  bool packs = false;

  Choice with(size_t dimension, Tile tile) const {
    Choice more = *this;
    more.tiles.emplace_back(dimension, tile);
    (tile.lanes > 1 ? more.lane : more.rows) |= Mask{1} << dimension;
    more.lanes = std::max(lanes, tile.lanes);
    return more;
  }
  double registersFor(Mask uses) const {
    double count = 1;
    for (const auto& [dimension, tile] : tiles)
      count *= (uses >> dimension & 1) != 0 ? tile.copies : 1;
    return count;
  }
  double widthFor(Mask uses) const { return registersFor(uses) * ((uses & lane) != 0 ? lanes : 1); }
};

struct Cost {
  double cycles = 0;
  double instructions = 0;
  std::vector<std::pair<size_t, Tile>> tiles;
};

double operationsIn(const Expr& expr) {
  switch (expr->op) {
  case Op::Add:
  case Op::Multiply: return std::max(1.0, double(expr->operands.size())) - 1;
  case Op::Divide:
  case Op::FloorDivide:
  case Op::Modulo: return 8;
  case Op::Power: return numberIn(expr[1]) ? 2 : 70;
  case Op::Uniform:
  case Op::Normal:
  case Op::Extern: return 50;
  case Op::Call: break;
  default: return expr->operands.empty() ? 0 : 1;
  }
  switch (expr->function) {
  case Function::Exp:
  case Function::Sigmoid:
  case Function::Silu:
  case Function::Tanh:
  case Function::Sqrt: return 16;
  case Function::Softplus:
  case Function::Log:
  case Function::Gelu:
  case Function::Sin:
  case Function::Cos: return 32;
  default: return 1;
  }
}

class Model {
public:
  Model(const Context& context, const WorkOf& workOf)
      : context(context), catalogue(context.catalogue), workOf(workOf),
        widest(context.options.vectorBits / unsigned(context.program.precision)),
        realBytes(context.program.precision / 8.0) {}

  Tiling forElements(const Work& work, const Expr& target, const IndexSet& tileable) {
    Level level = levelOf(work);
    std::set<Expr> seen;
    addItems(level, target, seen);
    for (const size_t dimension : level.dimensions)
      rigid |= isSubset(dimensions[dimension].indices, tileable) ? 0 : Mask{1} << dimension;
    Tiling best{.cycles = INFINITY};
    double least = INFINITY;
    for (const Choice& choice : choicesFor(level)) {
      const Cost cost = costOfElements(level, choice);
      if (const double total = weigh(cost) * (context.options.isEager && choice.packs ? 1e-9 : 1); total < least) {
        least = total;
        best = tilingOf(cost, choice.packs);
      }
    }
    return best;
  }

  Tiling forReduction(const Work& work) {
    const Level level = levelOf(work);
    return tilingOf(bestReduction(level, {}, 1), false);
  }

private:
  Mask maskOf(const IndexSet& indices) const {
    Mask mask = 0;
    for (size_t dimension = 0; dimension < dimensions.size(); ++dimension)
      mask |= overlaps(dimensions[dimension].indices, indices) ? Mask{1} << dimension : 0;
    return mask;
  }

  double lengthOf(Mask mask) const {
    double length = 1;
    for (; mask != 0; mask &= mask - 1)
      length *= std::max(1.0, dimensions[size_t(std::countr_zero(mask))].length);
    return length;
  }

  Level levelOf(const Work& work) {
    Level level{.count = work.count, .isBox = work.count == 1 && work.rigid.empty()};
    rigid |= maskOf(work.rigid);
    for (const Dimension& dimension : work.dimensions)
      if (dimensions.size() == 64) {
        level.count *= dimension.length;
      } else {
        level.own |= Mask{1} << dimensions.size();
        level.dimensions.push_back(dimensions.size());
        dimensions.push_back(dimension);
      }
    std::set<Expr> seen;
    for (const Expr& test : work.tests)
      if (!isComparison(test) || inequalitiesOf(test).size() != 1) {
        addItems(level, test, seen);
        level.items.push_back({maskOf(test->free), 1});
      } else if (test->free.size() > 1) {
        Level unused;
        addItems(unused, test, seen);
        level.items.push_back({.uses = maskOf(test->free), .bounded = lengthOf(maskOf(test->free) & level.own)});
      }
    if (work.reduction)
      level.reductions.push_back(levelOf(*work.reduction));
    else
      addItems(level, work.value, seen);
    for (const Item& item : level.items)
      level.uses |= item.uses;
    for (const Level& reduction : level.reductions)
      level.uses |= reduction.uses;
    return level;
  }

  void addItems(Level& level, const Expr& expr, std::set<Expr>& seen) {
    if (!seen.insert(expr).second)
      return;
    const Mask uses = maskOf(expr->free);
    if (expr.is(Op::Reduce))
      return level.reductions.push_back(levelOf(workOf(expr)));
    if (expr.is(Op::Access) || (expr.is(Op::Present) && !isTruth(expr)))
      return addAccess(level, expr, seen);
    const bool isForLanes = !expr.is(Op::Whole) && !expr.is(Op::Bounded) && !expr.is(Op::Extern) &&
                            !expr.is(Op::Exists) && !expr.is(Op::Match) && !expr.is(Op::Concatenate);
    scalar |= isForLanes ? 0 : uses;
    // The values in a relation's columns are not loaded as vectors.
    for (size_t dimension = 0; expr.is(Op::Index) && dimension < dimensions.size(); ++dimension)
      scalar |= dimensions[dimension].loop.kind == Step::Kind::Rows ? uses & Mask{1} << dimension : 0;
    if (expr->type != Type::Condition || isComparison(expr))
      level.items.push_back({uses, operationsIn(expr) * (expr->type == Type::Integer ? 2 : 1)});
    if (!expr.is(Op::Exists))
      for (const Expr& operand : valuesIn(expr))
        addItems(level, operand, seen);
  }

  /// The ranges in a product are its loops' bounds, and cost nothing.
  Exprs valuesIn(const Expr& expr) const {
    Exprs operands = expr->operands;
    if (expr.is(Op::Multiply))
      std::erase_if(operands, [&](const Expr& factor) {
        return isAtom(factor) && context.program[factor->tensor].interval() != nullptr && factor[0].is(Op::Index);
      });
    return operands;
  }

  /// The dimension that is this relation's rows at these indices.
  Mask rowsFor(TensorId relation, const Exprs& indices) const {
    for (size_t dimension = 0; dimension < dimensions.size(); ++dimension)
      if (const Expr& atom = dimensions[dimension].atom;
          isAtom(atom) && atom->tensor == relation && atom->operands == indices)
        return Mask{1} << dimension;
    return 0;
  }

  void addAccess(Level& level, const Expr& expr, std::set<Expr>& seen) {
    const Expr access = expr.is(Op::Present) ? expr[0] : expr;
    for (const Expr& factor : factorsOf(catalogue.presenceAt(access->tensor, access->operands))) {
      if (isAtom(factor) && rowsFor(factor->tensor, factor->operands) == 0)
        scalar |= maskOf(factor->free);
      else if (!isAtom(factor) && !isComparison(factor))
        addItems(level, factor, seen);
      else if (!isAtom(factor))
        scalar |= maskOf(factor->free) & rowsMask();
    }
    for (const Expr& operand : access->operands)
      visit(operand,
            [&](const Expr& part) { scalar |= part.is(Op::Whole) || part.is(Op::Bounded) ? maskOf(part->free) : 0; });
    if (expr->type == Type::Condition)
      return;
    Item item{.uses = maskOf(expr->free), .isLoad = true, .bytes = realBytes};
    IndexSet others = expr->free - context.clocks;
    for (size_t dimension = 0; dimension < dimensions.size(); ++dimension)
      if ((item.uses >> dimension & 1) != 0) {
        item.contiguous |= liesAlong(context, access, dimensions[dimension].loop) ? Mask{1} << dimension : 0;
        others = others - dimensions[dimension].indices;
      }
    for (const Mode& mode : catalogue.layouts.at(access->tensor).modes)
      if (!overlaps(freeIndices(mode.select(access->operands)), context.clocks))
        item.bytes *= catalogue.elements(mode.relation);
    item.isRegular = others.empty();
    item.bytes = item.isRegular ? std::min(item.bytes, realBytes * lengthOf(item.uses)) : item.bytes;
    const bool isWide = item.bytes > 10 * nearBytes && realBytes * lengthOf(item.contiguous) >= 1024;
    item.jumps =
        (isWide || item.bytes > 20 * nearBytes) && (item.uses & level.own) != 0 && (item.contiguous & level.own) == 0;
    level.items.push_back(item);
  }

  Mask rowsMask() const {
    Mask mask = 0;
    for (size_t dimension = 0; dimension < dimensions.size(); ++dimension)
      mask |= dimensions[dimension].loop.kind == Step::Kind::Rows ? Mask{1} << dimension : 0;
    return mask;
  }

  std::vector<Tile> laneTilesFor(size_t dimension, std::initializer_list<unsigned> copies) const {
    const Dimension& loop = dimensions[dimension];
    std::vector<Tile> tiles;
    if (((rigid | scalar) >> dimension & 1) != 0 || loop.length < 2)
      return tiles;
    const unsigned lanes = loop.length >= widest || !loop.isExact ? widest : std::bit_ceil(unsigned(loop.length));
    for (const unsigned count : copies)
      if ((count - 1) * lanes < loop.length)
        tiles.push_back({count, lanes});
    return tiles;
  }

  std::vector<Choice> choicesFor(const Level& level) const {
    std::vector<Choice> choices{{}};
    for (const size_t dimension : level.dimensions)
      for (const Tile tile : laneTilesFor(dimension, {1, 2, 3, 4, 6, 8}))
        choices.push_back(Choice().with(dimension, tile));
    if (level.reductions.empty())
      return choices;
    const auto addRows = [&](const Choice& base, std::initializer_list<unsigned> counts) {
      for (const size_t dimension : level.dimensions)
        for (const unsigned copies : counts)
          if (const Mask bit = Mask{1} << dimension;
              ((rigid | base.lane) & bit) == 0 && bit > base.rows && copies <= dimensions[dimension].length)
            if (const Choice choice = base.with(dimension, {copies, 1});
                fitsRegisters(choice) && (sharesLoads(level, bit) ||
                                          (copies <= 4 && base.rows == 0 && dimension + 2 >= level.dimensions.size())))
              choices.push_back(choice);
    };
    for (size_t base = 0, end = choices.size(); base < end; ++base)
      addRows(Choice(choices[base]), {2, 3, 4, 5, 6, 8, 12});
    for (size_t base = 0, end = choices.size(); base < end; ++base) {
      const Choice choice = choices[base];
      if (choice.lane == 0 && choice.rows != 0)
        addRows(choice, {2, 3, 4, 5, 6});
      else if (choice.rows != 0 && choice.registersFor(choice.rows) == lengthOf(choice.rows))
        addRows(choice, {2, 3, 4});
    }
    for (size_t base = 0, end = choices.size(); base < end; ++base) {
      const Choice choice = choices[base];
      if (choice.lane != 0 && choice.rows != 0 &&
          std::ranges::any_of(level.reductions, [&](const Level& inner) { return canPack(inner, choice); }))
        choices.emplace_back(choice).packs = true;
    }
    return choices;
  }

  /// If not, copies only add streams of memory to follow.
  static bool sharesLoads(const Level& level, Mask dimension) {
    return std::ranges::any_of(level.reductions, [&](const Level& reduction) {
      return sharesLoads(reduction, dimension) || std::ranges::any_of(reduction.items, [&](const Item& item) {
               return item.isLoad && (item.uses & dimension) == 0;
             });
    });
  }

  bool fitsRegisters(const Choice& choice) const {
    double operands = INFINITY;
    for (const auto& entry : choice.tiles)
      operands = std::min<double>(operands, entry.second.copies);
    return choice.registersFor(~Mask{0}) + operands + 2 <= context.options.vectorRegisters;
  }

  static bool canPack(const Level& reduction, const Choice& choice) {
    return reduction.isBox &&
           (std::ranges::any_of(reduction.items, [&](const Item& item) { return isPacked(item, choice); }) ||
            std::ranges::any_of(reduction.reductions, [&](const Level& inner) { return canPack(inner, choice); }));
  }
  static Mask usedByPacked(const Level& level, const Choice& choice) {
    Mask uses = choice.lane;
    for (const Level& reduction : level.reductions) {
      uses |= usedByPacked(reduction, choice);
      for (const Item& item : reduction.items)
        uses |= isPacked(item, choice) ? item.uses : 0;
    }
    return uses;
  }
  static bool isPacked(const Item& item, const Choice& choice) {
    return item.bounded == 0 && (item.uses & choice.lane) != 0 && (item.uses & choice.rows) == 0;
  }

  double tripsOf(size_t dimension, const Choice& choice) const {
    const auto tile = std::ranges::find(choice.tiles, dimension, &std::pair<size_t, Tile>::first);
    return std::ceil(dimensions[dimension].length / (tile == choice.tiles.end() ? 1 : tile->second.width()));
  }
  double tripsOf(const Level& level, const Choice& choice) const {
    double trips = level.count;
    for (const size_t dimension : level.dimensions)
      trips *= tripsOf(dimension, choice);
    return trips;
  }

  /// In load slots, of which there are two each cycle.
  double loadsFor(const Item& item, const Level& level, const Choice& choice) const {
    if (!item.isLoad)
      return 0;
    if ((item.uses & choice.lane) == 0)
      return !item.jumps ? 0.75 : choice.packs && (item.contiguous & choice.rows) != 0 ? 1 : 6;
    if ((item.contiguous & choice.lane) == 0)
      return 6.0 * choice.lanes;
    if (!item.isRegular || (choice.rows & ~item.uses) == 0 || (choice.lane & level.own) != 0)
      return item.bytes > nearBytes ? 4 : 1.5;
    // Each tile of rows reads it again. Rows that are wider than the tile may meet in a few sets of the cache.
    const double span = realBytes * lengthOf(item.uses & (level.own | choice.lane));
    const bool isStrided = lengthOf(choice.lane) > choice.widthFor(choice.lane);
    return span > 3 * nearBytes ? 8 : span <= firstCacheBytes ? 1.5 : isStrided ? 3.5 : 2.4;
  }

  /// For each register of the copy.
  double packingOf(const Item& item, const Level& level, const Choice& choice) const {
    if (!item.isLoad)
      return item.operations;
    if ((item.contiguous & choice.lane) != 0)
      return lengthOf(choice.lane) > choice.widthFor(choice.lane) ? 6 : 1;
    return (item.contiguous & level.own) != 0 ? 12 : 6.0 * choice.lanes;
  }

  /// One iteration of the level's loops, without its reductions. `shared` is how many times a packed copy is read.
  Cost costOfItems(const Level& level, const Choice& choice, double operations, double shared) const {
    double loads = 0;
    double packing = 0;
    Cost cost{.instructions = operations + 8};
    for (const Item& item : level.items) {
      const double registers = choice.registersFor(item.uses);
      cost.instructions += registers * (item.operations + (item.isLoad ? 3 : 0));
      if (item.bounded > 0 && choice.widthFor(item.uses) > 1) {
        const double masked = choice.registersFor(level.uses | item.uses) + 2 * registers;
        operations += masked * std::min(1.0, choice.widthFor(item.uses) / item.bounded);
        cost.instructions += masked;
      } else if (shared > 0 && isPacked(item, choice)) {
        const double panel = realBytes * lengthOf(item.uses & level.own) * choice.widthFor(choice.lane);
        loads += !item.isLoad ? 0 : registers * (panel <= firstCacheBytes ? 1.5 : 2.4);
        packing += registers * packingOf(item, level, choice) / shared;
      } else {
        operations += registers * item.operations;
        loads += registers * loadsFor(item, level, choice);
      }
    }
    cost.cycles = std::max(operations, loads) / 2 + 0.15 * loads + packing / 2 + 0.5;
    return cost;
  }

  void addReductions(Cost& cost, const Level& level, const Choice& choice, double entries, double shared) const {
    for (const Level& reduction : level.reductions) {
      const Cost inner = shared > 0 && canPack(reduction, choice)
                             ? costOfReduction(reduction, choice, choice, entries, shared)
                             : bestReduction(reduction, choice, entries);
      cost.cycles += inner.cycles;
      cost.instructions += inner.instructions;
      cost.tiles.insert(cost.tiles.end(), inner.tiles.begin(), inner.tiles.end());
    }
  }

  Cost costOfReduction(const Level& level, const Choice& outer, const Choice& choice, double entries,
                       double shared) const {
    constexpr double latency = 3;
    const double results = outer.registersFor(level.uses);
    const double accumulators = choice.registersFor(level.uses | choice.lane);
    const double trips = tripsOf(level, choice);
    // A last product is fused with the addition.
    const bool isFused = std::ranges::any_of(
        level.items, [&](const Item& item) { return item.operations > 0 && item.uses == level.uses; });
    Cost cost = costOfItems(level, choice, isFused ? 0 : accumulators, shared);
    addReductions(cost, level, choice, entries * trips, shared * trips);
    const double across = choice.lane != outer.lane ? results * std::log2(choice.lanes) + accumulators / 2 : 0;
    cost.cycles = trips * std::max(cost.cycles, latency) + across + 4;
    cost.instructions += 2 * across + 2 * accumulators;
    cost.tiles.insert(cost.tiles.end(), choice.tiles.begin() + std::ptrdiff_t(outer.tiles.size()), choice.tiles.end());
    return cost;
  }

  Cost bestReduction(const Level& level, const Choice& outer, double entries) const {
    Cost best = costOfReduction(level, outer, outer, entries, 0);
    for (const size_t dimension : outer.lane == 0 ? level.dimensions : std::vector<size_t>())
      for (const Tile tile : laneTilesFor(dimension, {1, 2, 4})) {
        const Choice choice = outer.with(dimension, tile);
        if (tile.copies > 1 && choice.registersFor(~Mask{0}) > 8)
          continue;
        const Cost cost = costOfReduction(level, outer, choice, entries, 0);
        if (weigh(cost, entries) < weigh(best, entries))
          best = cost;
      }
    return best;
  }

  Cost costOfElements(const Level& level, const Choice& choice) const {
    const double trips = tripsOf(level, choice);
    double shared = 0;
    if (choice.packs) {
      const Mask packedUses = usedByPacked(level, choice);
      shared = 1;
      for (const size_t dimension : level.dimensions)
        shared *= (packedUses >> dimension & 1) == 0 ? tripsOf(dimension, choice) : 1;
    }
    Cost cost = costOfItems(level, choice, 0, 0);
    addReductions(cost, level, choice, trips, shared);
    // Copies that lie far apart, or are many, compete for the same sets of the cache.
    const Mask afterRows = choice.rows == 0 ? 0 : level.own & ~choice.lane & ~(std::bit_floor(choice.rows) * 2 - 1);
    const double copies = choice.registersFor(choice.rows);
    const double crowding = afterRows != 0 && copies > 6 ? 0.08 : copies > 8 ? 0.03 : 0;
    cost.cycles *= trips * (1 + 0.02 * std::popcount(afterRows) + crowding);
    cost.instructions += choice.packs ? 60 : 0;
    cost.tiles.insert(cost.tiles.end(), choice.tiles.begin(), choice.tiles.end());
    return cost;
  }

  /// Running time, and the time to compile it.
  double weigh(const Cost& cost, double entries = 1) const {
    const double cyclesForEachInstruction = context.options.compileTimeCounts ? 20'000 : 0.05;
    return cost.cycles * entries * context.repetitions + cost.instructions * cyclesForEachInstruction;
  }

  Tiling tilingOf(const Cost& cost, bool packs) const {
    Tiling tiling{.packs = packs, .cycles = cost.cycles};
    for (const Dimension& dimension : dimensions)
      tiling.tiles[dimension.name()] = {};
    for (const auto& [dimension, tile] : cost.tiles)
      tiling.tiles[dimensions[dimension].name()] = tile;
    return tiling;
  }

  const Context& context;
  const Catalogue& catalogue;
  const WorkOf& workOf;
  const unsigned widest;
  const double realBytes;
  std::vector<Dimension> dimensions;
  /// Dimensions that can have no tile, and no lanes.
  Mask rigid = 0, scalar = 0;
};

} // namespace

Tiling tileElements(const Context& context, const Work& work, const Expr& target, const IndexSet& tileable,
                    const WorkOf& workOf) {
  return Model(context, workOf).forElements(work, target, tileable);
}

Tiling tileReduction(const Context& context, const Work& work, const WorkOf& workOf) {
  return Model(context, workOf).forReduction(work);
}

} // namespace tl::plan
