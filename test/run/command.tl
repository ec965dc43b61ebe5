// RUN: rm -rf %t && split-file %s %t
// RUN: tlc run %t/pairs.tl -D %t/out | FileCheck %s --check-prefix=FIRST
// FIRST: Count = 3
// RUN: FileCheck %s --check-prefix=WRITTEN --match-full-lines < %t/out/pairs.tsv
// WRITTEN: a{{.}}b
// WRITTEN-NEXT: a{{.}}c
// WRITTEN-NEXT: b{{.}}c

// An executable reads its data when it runs, and needs only the C library.
// RUN: tlc build %t/pairs.tl -o %t/pairs
// RUN: %t/pairs --input Edge=%t/other.tsv -D %t/out --format json | FileCheck %s --check-prefix=OTHER
// OTHER: {"name": "Count", "indices": {{\[\[\]\]}}, "values": [1]}
// RUN: llvm-readelf --needed-libs %t/pairs | FileCheck %s --check-prefix=NEEDS --implicit-check-not=LLVM
// NEEDS: libc.so

// RUN: %t/pairs -F %t -D %t/out --profile 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE: rounds elements storage
// PROFILE-DAG: 3 {{.*}} B storing Path
// PROFILE-DAG: 1 2 {{.*}} B Path at {{.*}}pairs.tl:2:1

// An input that no result needs may still be named.
// RUN: %t/pairs -F %t -D %t/out --input Unused=x | FileCheck %s --check-prefix=FIRST
// RUN: tlc run %t/pairs.tl -D %t/out --input Unused=x | FileCheck %s --check-prefix=FIRST

// RUN: %t/pairs --input Nothing=x 2> %t/err; test $? = 2
// RUN: %t/pairs --no-such-option 2> %t/err; test $? = 2
// RUN: %t/pairs -F %t/nowhere -D %t/out 2> %t/err; test $? = 1
// RUN: FileCheck %s --check-prefix=MISSING < %t/err
// MISSING: edges.tsv: error:

//--- pairs.tl
Edge(x, y) = "edges.tsv"
Path(x, y) :- Edge(x, y).
Path(x, z) :- Path(x, y), Edge(y, z).
Unused(x) = rows()
Count = Path(x, y)
Count?
"pairs.tsv" = Path
//--- edges.tsv
a	b
b	c
//--- other.tsv
p	q
