#include "codegen/math/math.h"
#include "test/codegen_unit/mapped.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace tl::codegen {
namespace {

using Exact = long double;

struct Function {
  const char* name;
  llvm::Value* (*emit)(llvm::IRBuilderBase&, llvm::Value*);
  Exact (*exact)(Exact);
  double ulps;

  Emitter emitter() const {
    return [this](llvm::IRBuilderBase& builder, llvm::Value* x, llvm::Value*) { return emit(builder, x); };
  }
};

Exact gelu(Exact x) {
  return std::isinf(x) ? std::max(x, 0.0L) : x * erfcl(-x / std::numbers::sqrt2_v<Exact>) / 2;
}

const Function functions[] = {
    {"exp", emitExp, expl, 2.5},
    {"log", emitLog, logl, 2},
    {"tanh", emitTanh, tanhl, 3.5},
    {"sigmoid", emitSigmoid, [](Exact x) { return 1 / (1 + expl(-x)); }, 4},
    {"softplus", emitSoftplus, [](Exact x) { return std::max(x, 0.0L) + log1pl(expl(-fabsl(x))); }, 4},
    {"gelu", emitGelu, gelu, 9},
    {"sin", emitSin, sinl, 2},
    {"cos", emitCos, cosl, 2},
};

template <typename Real>
double ulpsOff(Real actual, Exact exact) {
  using Limits = std::numeric_limits<Real>;
  auto rounded = Real(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual))
    return actual == rounded || (std::isnan(actual) && std::isnan(rounded)) ? 0 : HUGE_VAL;
  int exponent = std::max(std::ilogb(rounded), Limits::min_exponent - 1);
  return double(fabsl(actual - exact) / ldexpl(1, exponent - Limits::digits + 1));
}

template <typename Real>
std::vector<Real> edges() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::quiet_NaN()};
  for (Real x : std::initializer_list<Real>{0, Limits::denorm_min(), Limits::min(), Limits::epsilon(), 0.5, 1, 1.5, 2,
                                            3, 0x1p23 + 1, 0x1p24, 0x1p53, Limits::max(), Limits::infinity()})
    values.insert(values.end(), {x, -x});
  return values;
}

template <typename Real>
std::vector<Real> arguments() {
  std::vector<Real> values = edges<Real>();
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    for (double reach : {0.1, 1.0, 3.0, 16.0, 40.0, 110.0, 760.0, 7e4, 2e9})
      values.push_back(Real(std::uniform_real_distribution(-reach, reach)(random)));
    uint64_t bits = random();
    std::memcpy(&values.emplace_back(), &bits, sizeof(Real));
    values.push_back(Real(Exact(random() % 40000) * std::numbers::pi_v<Exact> / 2));
    values.push_back(Real(random() % 100000) * std::numeric_limits<Real>::denorm_min());
  }
  return values;
}

struct Shape {
  const char* cpu;
  unsigned lanes;
};

class Math : public testing::TestWithParam<Shape> {
protected:
  void SetUp() override {
    if (!machine.featuresMissingHere().empty())
      GTEST_SKIP() << "this processor cannot run code for " << GetParam().cpu;
  }

  template <typename Real>
  void checkAccuracy() {
    std::vector<Real> xs = arguments<Real>();
    for (const Function& function : functions) {
      auto results = mapped<Real>(machine, GetParam().lanes, function.emitter(), xs);
      for (size_t i = 0; i < xs.size(); ++i)
        ASSERT_LE(ulpsOff(results[i], function.exact(xs[i])), function.ulps)
            << function.name << std::setprecision(17) << '(' << xs[i] << ") = " << results[i];
    }
  }

  template <typename Real>
  void checkExactValues() {
    auto at = [&](auto emit, std::vector<Real> xs) {
      return mapped<Real>(machine, GetParam().lanes, Function{"", emit}.emitter(), xs);
    };
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    EXPECT_EQ(at(emitExp, {0, -infinity, -1e30}), (std::vector<Real>{1, 0, 0}));
    EXPECT_EQ(at(emitLog, {1}), std::vector<Real>{0});
    EXPECT_EQ(at(emitCos, {0}), std::vector<Real>{1});
    EXPECT_EQ(at(emitSigmoid, {0, 50, infinity, -infinity}), (std::vector<Real>{0.5, 1, 1, 0}));
    EXPECT_EQ(at(emitTanh, {30, -infinity}), (std::vector<Real>{1, -1}));
    EXPECT_EQ(at(emitGelu, {0, 50, -infinity}), (std::vector<Real>{0, 50, 0}));
    for (auto odd : {emitTanh, emitSin}) {
      std::vector<Real> zeros = at(odd, {0.0, -0.0});
      EXPECT_TRUE(zeros[0] == 0 && zeros[1] == 0 && !std::signbit(zeros[0]) && std::signbit(zeros[1]));
    }
  }

  template <typename Real>
  void checkPowers() {
    std::vector<Real> xs;
    std::vector<Real> ys;
    auto add = [&](double x, double y) {
      xs.push_back(Real(x));
      ys.push_back(Real(y));
    };
    for (int x = -40; x <= 40; ++x)
      for (int y = -6; y <= 30; ++y)
        add(x, y);
    for (int root = 1; root < 500; ++root)
      add(root * root, 0.5);
    for (Real x : edges<Real>())
      for (Real y : edges<Real>())
        add(x, y);
    size_t plainCases = xs.size();
    std::mt19937_64 random(2);
    std::uniform_real_distribution<double> unit(-1, 1);
    double widest = std::log(std::numeric_limits<Real>::max());
    for (int round = 0; round < 2000; ++round)
      for (double reach : {1e-3, 0.4, 3.0, widest}) {
        double logarithm = reach * unit(random);
        add(std::exp(logarithm), 1.2 * widest * unit(random) / logarithm);
      }

    auto results = mapped<Real>(machine, GetParam().lanes, emitPow, xs, ys);
    for (size_t i = 0; i < xs.size(); ++i) {
      Exact exact = powl(xs[i], ys[i]);
      bool isRepresentable = i < plainCases && Real(exact) == exact;
      ASSERT_LE(ulpsOff(results[i], exact), isRepresentable ? 0 : 1.5) << xs[i] << " ^ " << ys[i];
      ASSERT_TRUE(std::isnan(exact) || std::signbit(exact) == std::signbit(results[i])) << xs[i] << " ^ " << ys[i];
    }
  }

  Machine machine{GetParam().cpu};
};

TEST_P(Math, IsAccurateOnFloats) {
  checkAccuracy<float>();
}

TEST_P(Math, IsAccurateOnDoubles) {
  checkAccuracy<double>();
}

TEST_P(Math, IsExactWhereUsersExpectIt) {
  checkExactValues<float>();
  checkExactValues<double>();
}

TEST_P(Math, PowersFollowC) {
  checkPowers<float>();
  checkPowers<double>();
}

INSTANTIATE_TEST_SUITE_P(, Math,
                         testing::Values(Shape{"", 1}, Shape{"", 3}, Shape{"x86-64-v4", 4}, Shape{"x86-64-v4", 16},
                                         Shape{"x86-64-v3", 8}, Shape{"x86-64", 4}),
                         [](const auto& info) { return std::to_string(info.index); });

TEST(LiteralPowers, AreProducts) {
  for (int exponent : {-1, 1, 2, 3, 4, 5}) {
    auto emit = [&](llvm::IRBuilderBase& builder, llvm::Value* x, llvm::Value*) {
      return emitPow(builder, x, llvm::ConstantFP::get(x->getType(), exponent));
    };
    EXPECT_EQ(mapped<double>(Machine(""), 2, emit, std::vector{-2.0, 3.0}),
              (std::vector{std::pow(-2.0, exponent), std::pow(3.0, exponent)}));
  }
}

TEST(FastMathFlags, AreIgnoredAndKept) {
  auto emit = [](llvm::IRBuilderBase& builder, llvm::Value* x, llvm::Value*) {
    builder.setFastMathFlags(llvm::FastMathFlags::getFast());
    llvm::Value* result = emitExp(builder, x);
    EXPECT_TRUE(builder.getFastMathFlags().isFast());
    return result;
  };
  EXPECT_DOUBLE_EQ(mapped<double>(Machine(""), 2, emit, std::vector{10.0})[0], std::exp(10.0));
}

TEST(AArch64, CompilesEveryFunctionToVectorCode) {
  Machine machine("neoverse-n1");
  for (const Function& function : functions) {
    llvm::LLVMContext context;
    llvm::Module module("test", context);
    defineMap<float>(module, machine, 4, function.emitter());
    machine.optimise(module);
    EXPECT_NE(machine.assembly(module).find("fmla\tv"), std::string::npos) << function.name;
  }
}

} // namespace
} // namespace tl::codegen
