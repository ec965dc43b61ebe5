// `argmax` and `sample` on values that give no plain choice, along integers and along symbols.
// RUN: tlc run %s | FileCheck %s --match-full-lines
// RUN: tlc run %s --precision 32 --passes none | FileCheck %s --match-full-lines

Score = [1, nan, inf, nan]
Best(i.) = argmax(Score[i])
Best?
// CHECK: Best(1)
Named[A] = inf
Named[B] = nan
Named[C] = nan
Chosen(s.) = argmax(Named[s])
Chosen?
// CHECK-NEXT: Chosen(B)

Weight = [[0, 0], [-1, 2], [0, 3], [nan, 1]]
Drawn[r, i.] = sample(Weight[r, i])
Drawn?
// CHECK-NEXT: Drawn[0, 0] = 0
// CHECK-NEXT: Drawn[0, 1] = 0
// CHECK-NEXT: Drawn[1, 0] = nan
// CHECK-NEXT: Drawn[1, 1] = nan
// CHECK-NEXT: Drawn[2, 0] = 0
// CHECK-NEXT: Drawn[2, 1] = 1
// CHECK-NEXT: Drawn[3, 0] = nan
// CHECK-NEXT: Drawn[3, 1] = nan
Never[A] = 0
Never[B] = 0
Picked[s.] = sample(Never[s])
Picked?
// CHECK-NEXT: Picked[A] = 0
// CHECK-NEXT: Picked[B] = 0
