// RUN: rm -rf %t && split-file %s %t && cd %t
// A cap or a discount brings a cycle to rest, after more rounds than it has elements.
// RUN: tlc run resting.tl | FileCheck %s --match-full-lines
// CHECK:      Hi[A] = 10
// CHECK-NEXT: Hi[B] = 10
// CHECK-NEXT: Worth[A] = 2
// CHECK-NEXT: Worth[B] = 2
// RUN: not tlc run resting.tl --max-rounds 5 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: error: '{{Hi|Worth}}' still improves after 6 rounds (--max-rounds sets the limit)

// RUN: not tlc run sum.tl 2>&1 | FileCheck %s --check-prefix=ENDLESS
// RUN: not tlc run product.tl 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: error: 'Best' still improves after {{[0-9]}} rounds, more than it has elements

//--- resting.tl
W[A, B] = 1
W[B, A] = 1
Hi[A] = 0
Hi[y] max= min(Hi[x] + W[x, y], 10)
Worth[A] = 0
Worth[x] max= W[x, y] + 0.5 Worth[y]
Hi? Worth?
//--- sum.tl
Link(A, B), Link(B, A)
Best[A] = 0
Best[y] min= Link(x, y) (Best[x] - 1)
Best?
//--- product.tl
Rate[A, B] = 2
Rate[B, A] = 0.6
Best[A] = 1
Best[y] max= Best[x] Rate[x, y]
Best?
