// Written by fit.py. Coefficients start at the constant term.
#pragma once

#include <span>

namespace tl::codegen::fits {

struct Polynomial {
  std::span<const double> forFloat;
  std::span<const double> forDouble;
};

// exp(r) = 1 + r P(r) for |r| <= ln(2)/2. Relative errors: 9.2e-08 and 3.4e-18.
inline constexpr double expFloat[] = {0.999999707, 0.499991483, 0.166676375, 0.0418980936, 0.00829028874};
inline constexpr double expDouble[] = {1,
                                       0.50000000000000122,
                                       0.16666666666666216,
                                       0.041666666666517409,
                                       0.0083333333335503489,
                                       0.0013888888946475273,
                                       0.00019841269435860476,
                                       2.4801490498583494e-05,
                                       2.7557627189167764e-06,
                                       2.7631086754558693e-07,
                                       2.4991375101572898e-08};
inline constexpr Polynomial exp{expFloat, expDouble};

// exp(r) - 1 = r + r² P(r) for |r| <= ln(2)/2. Relative errors: 1.3e-08 and 2.6e-19.
inline constexpr double expm1Float[] = {0.499999981, 0.166665435, 0.0416672008, 0.00836653734, 0.00138825017};
inline constexpr double expm1Double[] = {0.5,
                                         0.16666666666666677,
                                         0.041666666666666512,
                                         0.0083333333333216672,
                                         0.0013888888888962466,
                                         0.00019841269886036248,
                                         2.4801587172443088e-05,
                                         2.755724429556973e-06,
                                         2.7557402646704017e-07,
                                         2.5109008776316052e-08,
                                         2.0875352815908384e-09};
inline constexpr Polynomial expm1{expm1Float, expm1Double};

// 2 atanh(s) = 2s + s³ P(s²) for |s| <= 0.1716. Relative errors: 8.1e-10 and 1.2e-18.
inline constexpr double logFloat[] = {0.666667764, 0.399775386, 0.298718221};
inline constexpr double logDouble[] = {0.6666666666666734, 0.39999999999414365, 0.28571428742466781,
                                       0.2222219856425165, 0.18183564828180263, 0.15314036816242993,
                                       0.14796095467503703};
inline constexpr Polynomial log{logFloat, logDouble};

// The same for |s| <= 1/3. Relative errors: 4.5e-09 and 1.3e-18.
inline constexpr double log1pFloat[] = {0.666664131, 0.400216989, 0.27999144, 0.280244391};
inline constexpr double log1pDouble[] = {
    0.66666666666666308, 0.40000000000157238, 0.28571428547854638, 0.22222223969688143,  0.18181743926377084,
    0.15386559892813176, 0.1330097397823882,  0.12106083182709593, 0.083401148022910362, 0.17018550914981251};
inline constexpr Polynomial log1p{log1pFloat, log1pDouble};

// 2 atanh(s) = 2s + 2s³/3 + s⁵ P(s²) for |s| <= 0.1716. Relative errors: 8.5e-12 and 7.2e-23.
inline constexpr double preciseLogFloat[] = {0.400001522, 0.285471299, 0.234186683};
inline constexpr double preciseLogDouble[] = {0.3999999999999998, 0.28571428571445112, 0.22222222217536755,
                                              0.1818181887028015, 0.15384556873293245, 0.13336317332395931,
                                              0.1167482023946529, 0.11988998908807547};
inline constexpr Polynomial preciseLog{preciseLogFloat, preciseLogDouble};

// sin(r) = r + r³ P(r²) for |r| <= 0.8. Relative errors: 4.4e-09 and 4.7e-18.
inline constexpr double sinFloat[] = {-0.166666532, 0.00833207092, -0.000195030742};
inline constexpr double sinDouble[] = {-0.16666666666666621,   0.0083333333333198405,   -0.00019841269827728611,
                                       2.7557312965168423e-06, -2.5050643628181037e-08, 1.589012703862931e-10};
inline constexpr Polynomial sin{sinFloat, sinDouble};

// cos(r) = 1 + r² P(r²) for |r| <= 0.8. Relative errors: 7.7e-11 and 5.2e-20.
inline constexpr double cosFloat[] = {-0.499999996, 0.0416666148, -0.00138865101, 2.43677073e-05};
inline constexpr double cosDouble[] = {-0.5,
                                       0.041666666666666421,
                                       -0.0013888888888856472,
                                       2.4801587281277298e-05,
                                       -2.7557312394857057e-07,
                                       2.0875491377640512e-09,
                                       -1.1348840390625469e-11};
inline constexpr Polynomial cos{cosFloat, cosDouble};

// Φ(-a) = exp(-a²/2) P((a - 4) / (a + 4)) / (a + 4), until it underflows. Relative errors: 6.8e-08 and 8.1e-17.
inline constexpr double normalTailFloat[] = {0.755285182,    -0.607896682,   0.387133474,   -0.186520524,  0.0604438923,
                                             -0.00753481888, -0.00367045248, 0.00152940288, 0.000385145853};
inline constexpr double normalTailDouble[] = {
    0.75528513041575152,    -0.60789664197189075,    0.38713740074222308,     -0.18652185795979845,
    0.06039657489053047,    -0.0075401889624345571,  -0.0034796923594608261,  0.0016308183983747002,
    0.00013334422829804863, -0.00023109448963816998, -1.9077101567747806e-06, 3.5142687270159054e-05,
    7.1434280917658197e-07, -5.9146218217680373e-06, -6.2318639615492732e-07, 1.0120551637959352e-06,
    2.5987364342912742e-07, -1.4558937503599088e-07, -7.1697292925786296e-08, 9.1102059387405255e-09,
    1.0675812967888523e-08, 1.5597059433515134e-09};
inline constexpr Polynomial normalTail{normalTailFloat, normalTailDouble};

} // namespace tl::codegen::fits
