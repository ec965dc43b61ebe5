// What cannot fit is refused with its name and its place, within a cap on memory and time.
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{refuse} = %python %root/test/Inputs/capped.py tlc run

// RUN: %{refuse} dense.tl 2>&1 | FileCheck %s --check-prefix=DENSE
// DENSE: dense.tl:4:1: error: 'D' needs 7.28 TB of memory
// RUN: %{refuse} vast.tl 2>&1 | FileCheck %s --check-prefix=VAST
// VAST: vast.tl:1:1: error: 'X' needs {{.*}} PB of memory
// RUN: %{refuse} endless.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: endless.tl:{{.*}} error: 'N' ran out of memory (the limit is 32 MB
// RUN: %{refuse} product.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=PRODUCT
// PRODUCT: product.tl:{{.*}} error: 'P' ran out of memory
// RUN: %{refuse} doubling.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=DOUBLING
// DOUBLING: doubling.tl:{{.*}} error: 'S' ran out of memory
// RUN: %{refuse} spread.tl 2>&1 | FileCheck %s --check-prefix=SPREAD
// SPREAD: w.npy: error: W has 2 elements present, but would be an array of 1000000001
// RUN: %{refuse} sorted.tl --memory 12MB 2>&1 | FileCheck %s --check-prefix=SORTED
// SORTED: error: sorting 'P' needs {{.*}} of memory
// RUN: %{refuse} exported.tl --memory 12MB 2>&1 | FileCheck %s --check-prefix=SORTED && not test -e p.tsv
// RUN: %{refuse} closure.tl --memory 64MB 2>&1 | FileCheck %s --check-prefix=CLOSURE
// CLOSURE: closure.tl:{{.*}} error: 'Holds{{.*}}' ran out of memory
// RUN: %{refuse} gamma.tl --memory 16MB 2>&1 | FileCheck %s --check-prefix=GAMMA
// GAMMA: error: LatentGamma needs more than the {{.*}} MB of memory that are left

// Inputs that have no end.
// RUN: %{refuse} relation.tl --memory 32MB --input R=/dev/zero 2>&1 | FileCheck %s --check-prefix=LINE
// LINE: /dev/zero:1: error: the line is longer than
// RUN: (yes 7 || true) | %{refuse} relation.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=ROWS
// ROWS: error: {{.*}}'R' {{.*}} memory
// RUN: (yes 7 || true) | %{refuse} words.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=ROWS
// RUN: ln -s /dev/zero zero.cnf && %{refuse} formula.tl --memory 32MB 2>&1 | FileCheck %s --check-prefix=FORMULA
// FORMULA: zero.cnf: error: reading '{{.*}}' takes more than

// Headers that promise more than there is.
// RUN: printf '\223NUMPY\2\0\377\377\377\177' > x.npy && %{refuse} npy.tl 2>&1 | FileCheck %s --check-prefix=HEADER
// HEADER: x.npy: error: the header states that it has 2147483647 bytes; the limit is 65535
// RUN: printf '\223NUMPY\1\0\104\0%%-68s' "{'descr':'<f8','fortran_order':False,'shape':(1000000000000,)}" > x.npy
// RUN: %{refuse} npy.tl 2>&1 | FileCheck %s --check-prefix=DATA
// DATA: x.npy: error: the file is truncated
// RUN: printf '\0\0\0\0\1\0\0\0{}' > x.safetensors && %{refuse} weights.tl 2>&1 | FileCheck %s --check-prefix=JSON
// JSON: x.safetensors: error: {{.*}} it states a header of 4294967296 bytes

//--- dense.tl
X[i: 1000000] = uniform()
Edge(0, 1)
D[i, j] = Edge(i, j)
D[i, j] = exp(X[i] X[j])
"d.tsv" = D
//--- vast.tl
X[i: 4000000000, j: 4000000000, k: 4000000000] = 1
"x.npy" = X
//--- endless.tl
N(0, 0).
N(n + 1, n + 2) :- N(n, _).
Count = N(n, m)
Count?
//--- product.tl
N(n: 300000) = n >= 0
P(a, b, c) :- N(a), N(b), N(c).
P?
//--- doubling.tl
S("a")
S(z) :- S(x), z = cat(x, x).
S?
//--- spread.tl
Far(0), Far(1000000000)
W[i] = Far(i)
"w.npy" = W
//--- sorted.tl
N(n: 1000) = n >= 0
P(a, b) :- N(a), N(b).
P?
//--- exported.tl
N(n: 3000) = n >= 0
P(a, b) :- N(a), N(b).
"p.tsv" = P
//--- closure.tl
Body(r: 1000, a: 1000) = r + a >= 0
Head(0, 0), Seed(1)
Holds(a) = closure(Body, Head, Seed)
Holds?
//--- gamma.tl
Body(r: 5000, a: 1) = r + a >= 0
Head(r: 5000, a: 1) = r + a >= 0
State[a: 1] = 1
Last[a] = latent_gamma(Body, Head, State, steps = 1000)
Total = Last[a]
Slope[a] = grad(Total, State[a])
Slope?
//--- formula.tl
Body, Head = "zero.cnf"
Body?
//--- relation.tl
R(x) = rows("/dev/stdin")
R?
//--- words.tl
R(p, w) = words("/dev/stdin")
R?
//--- npy.tl
X[i] = "x.npy"
X?
//--- weights.tl
X[i] = "x.safetensors"
X?
