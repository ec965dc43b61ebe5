// An integer that passed through a real must not come back as its neighbour.
// RUN: tlc run %s --set N=9007199254740991 | FileCheck %s
// CHECK: Back(9007199254740991)
// RUN: not tlc run %s --set N=9007199254740993 2>&1 | FileCheck %s --check-prefix=ROUNDED
// RUN: not tlc run %s --set N=16777217 --precision 32 2>&1 | FileCheck %s --check-prefix=ROUNDED
// RUN: echo 'N = 2^62. R(n) :- n = N + 1. R?' > %t.tl && not tlc run %t.tl 2>&1 | FileCheck %s --check-prefix=ROUNDED
// ROUNDED: error: {{.*}} a real counts as whole only below 2^{{53|24}}
N = 1
Seen(N) = 1
Most max= Seen(x) x
Back(n) :- n = Most.
Back?
