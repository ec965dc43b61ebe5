// Over a small batch, threads keep to their own columns of a parameter, and update them in the gradient's blocks.
// RUN: tlc emit plan %s --cpu x86-64-v4 | FileCheck %s --check-prefix=PLAN --implicit-check-not="allocate GradW ["
// PLAN: for each step of training
// PLAN: in blocks of 64 {{.*}} [parallel]
// PLAN: for NextW
// PLAN: in 0:128 {{.*}} [block]
// RUN: tlc build %s -o %t --set Steps=2 && %t | FileCheck %s --match-full-lines
// CHECK: Wrong = 0
precision 32
Steps = 1000
X[e: 64, i: 768] = step(0.5 - abs(i % 64 - e))
learn W[i, h: 128] = 0
Out[e, h] = X[e, i] W[i, h]
Loss = (Out[e, h] - h)^2
minimize Loss with sgd(rate = 1 / 32, steps = Steps)
// Each step takes three quarters of what is left.
Off[i, h] = abs(12 W[i, h] - 15 h / 16) > 0.001
Wrong = Off[i, h]
Wrong?
