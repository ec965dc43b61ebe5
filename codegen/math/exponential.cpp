// The exponential, the logarithm, and the functions that are made of them.
#include "codegen/math/lanes.h"
#include "codegen/math/math.h"

#include <bit>
#include <limits>
#include <numbers>

namespace tl::codegen {
using namespace lanes;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
double ln2High(Lanes x) {
  return x.byPrecision(0x1.62e4p-1, 0x1.62e42fefa38p-1);
}
double ln2Low(Lanes x) {
  return x.byPrecision(0x1.7f7d1cf79abcap-20, 0x1.ef35793c7673p-45);
}

/// Beyond this magnitude the exponential is zero or infinite.
double expLimit(Lanes x) {
  return x.byPrecision(105, 746);
}

Lanes expWithinLimit(Lanes x) {
  Rounded n = roundedProduct(x, std::numbers::log2e);
  Lanes r = mulAdd(n.real, -ln2Low(x), mulAdd(n.real, -ln2High(x), x));
  return timesPowerOfTwo(mulAdd(polynomial(fits::exp, r), r, 1), n);
}

Lanes expOfMinusAbs(Lanes x) {
  return expWithinLimit(atLeast(-abs(x), -expLimit(x)));
}

/// x = 2^exponent (1 + fraction), where 1 + fraction lies within a factor of √2 of 1.
struct Split {
  Lanes exponent;
  Lanes fraction;
};

Split splitOrdinary(Lanes x) {
  auto rootHalf = x.width() == 32 ? uint64_t{std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2)}
                                  : std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  uint64_t unit = uint64_t{1} << x.fractionBits();
  Lanes shifted = x.bits() + (x.exponentBias() * unit - rootHalf);
  // Few processors convert 64-bit integers, so the exponent is set into the fraction of a power of two.
  Lanes exponent = ((shifted >> x.fractionBits()) | x.like(unit).bits()).asReal() - (unit + x.exponentBias());
  return {exponent, ((shifted & (unit - 1)) + rootHalf).asReal() - 1};
}

Split splitPositive(Lanes x) {
  Lanes isDenormal = x < x.byPrecision(0x1p-126, 0x1p-1022);
  Split split = splitOrdinary(select(isDenormal, x * 0x1p64, x));
  return {select(isDenormal, split.exponent - 64, split.exponent), split.fraction};
}

/// log(1 + f) is 2 atanh(s) for s = f / (2 + f), and 2s = f - sf leaves the largest term exact.
Lanes logOnePlus(Lanes f, const fits::Polynomial& fit) {
  Lanes s = f / (f + 2);
  Lanes square = s * s;
  return mulAdd(s, mulAdd(square, polynomial(fit, square), -f), f);
}

Lanes logOfSplit(const Split& x) {
  return mulAdd(x.exponent, std::numbers::ln2, logOnePlus(x.fraction, fits::log));
}

/// Mends the logarithm of what is not a positive, finite number.
Lanes withLogEdges(Lanes x, Lanes logarithm) {
  Lanes edge = select(equal(x, 0), -infinity, select(x < 0, notANumber, x));
  return select((x > 0) & (x < infinity), logarithm, edge);
}

/// c - a²/2, right even where the terms cancel.
Lanes minusHalfSquare(Lanes c, Lanes a) {
  if (a.hasFusedMultiplyAdd())
    return mulAdd(a * -0.5, a, c);
  Lanes head = (a.bits() & (a.width() == 32 ? 0xfffff000 : ~uint64_t{0} << 27)).asReal();
  return mulAdd((a - head) * -0.5, a + head, mulAdd(head * -0.5, head, c));
}

/// Beyond this the normal distribution's tail underflows.
double tailLimit(Lanes x) {
  return x.byPrecision(14.75, 38.75);
}

/// factor Φ(-a), for a from 0 to the limit. The factor comes in before anything can underflow.
Lanes timesNormalTail(Lanes factor, Lanes a) {
  Lanes inverse = a.like(1) / (a + 4);
  Lanes scale = factor * inverse * polynomial(fits::normalTail, (a - 4) * inverse);
  Rounded n = roundedProduct(a * a, -std::numbers::log2e / 2);
  Lanes r = mulAdd(n.real, -ln2Low(a), minusHalfSquare(n.real * -ln2High(a), a));
  return timesPowerOfTwo(mulAdd(polynomial(fits::exp, r), r * scale, scale), n);
}

/// A number of twice the precision. The formulas for these need fused multiply-adds.
struct Pair {
  Lanes high;
  Lanes low;
};

Pair exactProduct(Lanes a, Lanes b) {
  Lanes product = a * b;
  return {product, mulAdd(a, b, -product)};
}

/// `larger` is zero, or has at least the exponent of `smaller`.
Pair exactSum(Lanes larger, Lanes smaller) {
  Lanes sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

Pair product(const Pair& a, const Pair& b) {
  Pair leading = exactProduct(a.high, b.high);
  return {leading.high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, leading.low))};
}

Pair preciseLog(Lanes x) {
  auto [exponent, f] = splitPositive(x);
  Pair divisor = exactSum(x.like(2), f);
  Lanes inverse = x.like(1) / divisor.high;
  Lanes quotient = f * inverse;
  Pair s{quotient, mulAdd(-quotient, divisor.low, mulAdd(-quotient, divisor.high, f)) * inverse};
  Pair square = product(s, s);
  double twoThirds = x.byPrecision(2.0F / 3, 2.0 / 3);
  Pair factor = exactSum(x.like(twoThirds), square.high * polynomial(fits::preciseLog, square.high));
  Pair series =
      product(product(square, s), {factor.high, factor.low + x.byPrecision(2.0 / 3 - twoThirds, 0x1p-53 / 3)});
  Pair first = exactSum(exponent * ln2High(x), s.high * 2);
  Pair second = exactSum(first.high, series.high);
  return exactSum(second.high, mulAdd(exponent, ln2Low(x), mulAdd(s.low, 2, series.low) + first.low + second.low));
}

/// Accurate enough before its last rounding that exact powers come out exact.
Lanes preciseExp(const Pair& x) {
  double limit = expLimit(x.high);
  Lanes high = atMost(atLeast(x.high, -limit), limit);
  Lanes low = select(abs(x.high) < limit, x.low, high.like(0));
  Rounded n = roundedProduct(high, std::numbers::log2e);
  Pair r = exactSum(mulAdd(n.real, -ln2High(high), high), mulAdd(n.real, -ln2Low(high), low));
  Pair head = exactSum(high.like(1), r.high);
  Lanes rest = mulAdd(r.high * r.high, polynomial(fits::expm1, r.high), mulAdd(r.low, head.high, head.low));
  return timesPowerOfTwo(head.high + rest, n);
}

Lanes generalPower(Lanes x, Lanes y) {
  Lanes base = abs(x);
  Pair logarithm = preciseLog(base);
  Lanes magnitude = preciseExp(product({withLogEdges(base, logarithm.high), logarithm.low}, {y, y.like(0)}));
  auto isFractional = [](Lanes value) { return differ(intrinsic(llvm::Intrinsic::trunc, value), value); };
  Lanes isOdd = isFractional(y * 0.5) & (isFractional(y) ^ 1);
  Lanes unsignedPower = select(equal(base, 1) & equal(abs(y), infinity), 1, magnitude);
  Lanes power = select(isOdd, flipSign(unsignedPower, x.bits()), unsignedPower);
  Lanes isUndefined = (x < 0) & (x > -infinity) & isFractional(y);
  return select(equal(x, 1) | equal(y, 0), 1, select(isUndefined, notANumber, power));
}

} // namespace

Lanes lanes::logOfOrdinary(Lanes x) {
  return logOfSplit(splitOrdinary(x));
}

llvm::Value* emitExp(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  return expWithinLimit(atMost(atLeast(x, -expLimit(x)), expLimit(x))).value;
}

llvm::Value* emitLog(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  return withLogEdges(x, logOfSplit(splitPositive(x))).value;
}

llvm::Value* emitTanh(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  // tanh |x| = q / (q + 2) for q = exp(2|x|) - 1. Errors in q fade as it grows, so ln 2 needs no second part.
  Lanes twice = atMost(abs(x), x.byPrecision(10, 20)) * 2;
  Rounded n = roundedProduct(twice, std::numbers::log2e);
  Lanes r = mulAdd(n.real, -std::numbers::ln2, twice);
  Lanes scale = ((n.lowBits + x.exponentBias()) << x.fractionBits()).asReal();
  Lanes q = mulAdd(mulAdd(r * r, polynomial(fits::expm1, r), r), scale, scale - 1);
  return flipSign(q / (q + 2), x.bits()).value;
}

llvm::Value* emitSigmoid(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  Lanes small = expOfMinusAbs(x);
  return (select(x > 0, 1, small) / (small + 1)).value;
}

llvm::Value* emitSoftplus(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  return (atLeast(x, 0) + logOnePlus(expOfMinusAbs(x), fits::log1p)).value;
}

llvm::Value* emitGelu(llvm::IRBuilderBase& builder, llvm::Value* value) {
  Argument x(builder, value);
  Lanes a = atMost(abs(x), tailLimit(x));
  return (atLeast(x, 0) - timesNormalTail(a, a)).value;
}

llvm::Value* emitPow(llvm::IRBuilderBase& builder, llvm::Value* base, llvm::Value* exponent) {
  Argument x(builder, base);
  Lanes y = x.with(exponent);
  auto isLiteral = [&](int number) { return exponent == x.like(number).value; };
  if (isLiteral(1))
    return base;
  if (isLiteral(-1))
    return (x.like(1) / Lanes(x)).value;
  if (isLiteral(2) || isLiteral(3) || isLiteral(4)) {
    Lanes square = x * Lanes(x);
    return (isLiteral(2) ? square : isLiteral(3) ? x * square : square * square).value;
  }
  return (x.hasFusedMultiplyAdd() ? generalPower(x, y) : intrinsic(llvm::Intrinsic::pow, x, y)).value;
}

} // namespace tl::codegen
