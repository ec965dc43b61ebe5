// A matrix for each kind of link: the links of one kind are tiled, in whichever order the relation has its axes.
// RUN: tlc emit plan %s --skip-pass fuse | FileCheck %s --check-prefix=plan
// RUN: tlc run %s | FileCheck %s --match-full-lines
// RUN: tlc run %s --skip-pass fuse | FileCheck %s --match-full-lines
Weight[r: 3, y: 500] = (r + 1) y
Link(r, y) :- Weight[r, y] % 7 < 3.
Back(y, r) :- Link(r, y).
X[y: 500, j: 40] = (y + j) % 5
W[r: 3, i: 40, j: 40] = (r + i j) % 3
Message[r, y, i] = Link(r, y) X[y, j] W[r, i, j]
Reply[y, r, i] = Back(y, r) X[y, j] W[r, i, j]
Gathered[y, j] = Message[r, y, i] W[r, i, j]

Full[r, y, i] = X[y, j] W[r, i, j]
Masked[r, y, i] = Full[r, y, i] step(3 - Weight[r, y] % 7)
Again[y, j] = Masked[r, y, i] W[r, i, j]
Miss[r, y, i] = abs(Message[r, y, i] - Masked[r, y, i]) + abs(Reply[y, r, i] - Masked[r, y, i])
Lost[y, j] = abs(Gathered[y, j] - Again[y, j])
Outer[r, i, j] = Message[r, y, i] X[y, j]
Off[r, i, j] = abs(Outer[r, i, j] - sum[y](Masked[r, y, i] X[y, j]))
Error = Miss[r, y, i] + Lost[y, j] + Off[r, i, j]
Error?
// CHECK: Error = 0
// plan: for Gathered
// plan: for rows {{.*}}(r, y){{.*}} at once
// plan: for Outer
// plan: nest 1
// plan-NEXT: for rows {{.*}}(r, y)
