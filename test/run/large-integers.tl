// Solving `i + k == j` for `k` gives 2^63 in the first row, which matches nothing. The program's own sums all fit.
// RUN: tlc run %s | FileCheck %s --match-full-lines
// RUN: tlc run %s --passes none | FileCheck %s --match-full-lines
Span(-4611686018427387904, 4611686018427387904), Span(1, 3)
Gap(34, 9), Gap(2, 3)
Short(2), Short(5)
X = [1, 2, 3]

Joined(i, k) :- Span(i, j), Gap(k, j), i + k == j.
Joined?
// CHECK:      Joined(1, 2)
Found(i) :- Span(i, j), Short(k), i + k == j.
Found?
// CHECK-NEXT: Found(1)
Counted[i] = Span(i, j) Gap(k, j) (i + k == j)
Counted?
// CHECK-NEXT: Counted[1] = 1
Picked[i] = Span(i, j) X[k] (i + k == j)
Picked?
// CHECK-NEXT: Picked[1] = 3
Widest[i] max= Span(i, j) Short(k) (i + k == j) k
Widest?
// CHECK-NEXT: Widest[1] = 2

// The largest integer may stand on either side of an equality.
Top(9223372036854775807), Top(1)
IsTop(k) :- Span(_, _), 9223372036854775807 == k, Top(k).
IsTop?
// CHECK-NEXT: IsTop(9223372036854775807)
Past[k] = X[k] (k + 9223372036854775807 == m) Top(m) (k < 1)
Past?
// CHECK-NEXT: Past[0] = 1
