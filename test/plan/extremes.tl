// A tile of a min or a max looks for NaN apart, and must still give it in just the elements that meet one.
// RUN: tlc build %s -o %t && %t | FileCheck %s --match-full-lines
// CHECK: Spoilt = 318
// CHECK: Wrong = 0
precision 32
A[i: 64, k: 50] = abs(i - k) + sqrt(-(i == 7) (k == 3))
B[k: 50, j: 96] = k + j + sqrt(-(k == 49) (j == 90))
Least[i, j] min= A[i, k] + B[k, j]
Most[i, j] max= -A[i, k] - B[k, j]
Spoilt = (Least[i, j] != Least[i, j]) + (Most[i, j] != Most[i, j])
Off[i, j] = (abs(Least[i, j] - i - j) > 0) + (abs(Most[i, j] + i + j) > 0)
Wrong = Off[i, j]
Spoilt? Wrong?
