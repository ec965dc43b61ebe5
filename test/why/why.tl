// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %python %S/Inputs/check_proofs.py %t

// RUN: tlc why kinds.tl 'Hub(Ann, 2)' | FileCheck %s --check-prefix=HUB --match-full-lines --strict-whitespace
//      HUB:Hub(Ann, 2)  // rule at kinds.tl:3
// HUB-NEXT:├─ Calls(Ann, Bob)  // fact at kinds.tl:1
// HUB-NEXT:├─ !Calls(_, Ann)
// HUB-NEXT:├─ Count[Ann] == 2  // Count[Ann] = 2
// HUB-NEXT:└─ Count[Ann] > 1  // Count[Ann] = 2
// RUN: tlc why kinds.tl 'Hub(Bob, 1)?' | FileCheck %s --check-prefix=NOHUB --match-full-lines
// NOHUB:      Hub(Bob, 1) does not hold
// NOHUB-NEXT: └─ rule at kinds.tl:3
// NOHUB-NEXT: └─ Calls(Bob, Cy) holds, but !Calls(_, Bob) fails // Calls(Ann, Bob) holds
// RUN: tlc why kinds.tl 'Calls(Cy, Ann)' | FileCheck %s --check-prefix=NOFACT
// NOFACT: Calls(Cy, Ann) does not hold: it is not given

// A comparison shows its numbers, and never holds of an absent minimum.
// RUN: for fact in 'Near(Bob)' 'Near(Cy)' 'Near(Di)' 'Far(Di)' 'Far(Cy)' 'Dear(Bob)' 'Dear(Di)' 'Exact(1)'; do \
// RUN:   tlc why numbers.tl "$fact"; done | FileCheck %s --check-prefix=NUMBERS --match-full-lines
// NUMBERS: └─ Best[Bob] < Limit // Best[Bob] = 3, Limit = 3.25
// NUMBERS: └─ Node(Cy) holds, but Best[Cy] < Limit fails // Best[Cy] = 3.5, Limit = 3.25
// NUMBERS: └─ Node(Di) holds, but Best[Di] is absent
// NUMBERS: └─ Node(Di) holds, but Best[Di] > 3 fails // Best[Di] is absent
// NUMBERS: └─ !(sum[y](Cost["Cy", y]) > 1) // sum[y](Cost["Cy", y]) is absent
// NUMBERS: └─ Cost[Bob, Cy] >= 1 fails // Cost[Bob, Cy] = 0.5
// NUMBERS: └─ Cost[Di, y] is absent
// NUMBERS: └─ Best[Ann] == 1 fails // Best[Ann] = 0

// A row has the line on which it first starts, whatever stands above it. A pipe cannot be read again.
// RUN: tlc why loaded.tl 'Both()' | FileCheck %s --check-prefix=ROWS
// ROWS: Age("Bo\nJr", 7) // fact at ages.csv:5
// ROWS: Age(Cy, 7) // fact at ages.csv:7
// ROWS: Age(Ann, 40) // fact at more.tsv:2
// RUN: printf 'Di\t1\n' | tlc why piped.tl 'Age(Di, 1)' | FileCheck %s --check-prefix=PIPE
// PIPE: Age(Di, "1") // fact in /dev/stdin

// A deep proof goes on in further trees.
// RUN: tlc why kinds.tl 'Even(200)' | FileCheck %s --check-prefix=DEEP
// DEEP: {{^}}Even(200)  // rule at kinds.tl:5
// DEEP: Even(140)  // proved below
// DEEP: {{^}}Even(140)  // rule at kinds.tl:5
// DEEP: Even(0)  // fact at kinds.tl:4
// RUN: tlc why kinds.tl 'Even(7)' | FileCheck %s --check-prefix=ODD
// ODD: └─ Even(5) fails

// RUN: tlc why kinds.tl 'Alarm()' | FileCheck %s --check-prefix=CLOSURE
// CLOSURE: └─ Holds(Fire)  // closure at kinds.tl:7

// RUN: not tlc why kinds.tl 'Count[Ann]' 2>&1 | FileCheck %s --check-prefix=MISUSE
// MISUSE: 'Count[Ann]' is not one fact
// RUN: not tlc why kinds.tl 'Hob(Ann)' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: the program has no relation 'Hob'
// RUN: not tlc why kinds.tl 'Hub(Ann)' 2>&1 | FileCheck %s --check-prefix=RANK
// RANK: 'Hub' has 2 axes, not 1
// RUN: not tlc why kinds.tl 'Even(Ann)' 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: axis 1 of 'Even' holds integers, not 'Ann'

// RUN: echo ':why Calls(Ann, Cy)' | tlc repl kinds.tl | FileCheck %s --check-prefix=REPL
// REPL: Calls(Ann, Cy)  // fact at kinds.tl:1

//--- kinds.tl
Calls(Ann, Bob), Calls(Ann, Cy), Calls(Bob, Cy)
Count[x] = Calls(x, y)
Hub(x, n) :- Calls(x, _), !Calls(_, x), n = Count[x], Count[x] > 1.
Even(0)
Even(n + 2) :- Even(n), n < 300.
Body(1, Spark), Head(1, Fire), Seed(Spark)
Holds(a) = closure(Body, Head, Seed)
Alarm() :- Holds(Fire).

//--- numbers.tl
Node(Ann), Node(Bob), Node(Cy), Node(Di)
Cost[Ann, Bob] = 3
Cost[Bob, Cy] = 0.5
Limit = 3.25
Best[Ann] = 0
Best[y] min= Best[x] + Cost[x, y]
Near(x) :- Node(x), Best[x] < Limit.
Far(x) :- Node(x), Best[x] > 3, !(sum[y](Cost[x, y]) > 1).
Dear(x) :- Cost[x, y] >= 1.
Exact(n) :- n = Best[Ann].

//--- loaded.tl
Age(name, years: int) = "ages.csv"
Age(name, years) = "more.tsv"
Both() :- Age("Bo\nJr", 7), Age("Cy", 7), Age("Ann", 40).

//--- piped.tl
Age(name, years) = "/dev/stdin"

//--- ages.csv
Years,Town,Name
41,Oslo,Ann

7,Oslo,Bo
7,Oslo,"Bo
Jr"
+7,Bodo,Cy
7,Oslo,Cy
//--- more.tsv
Di	1
Ann	40
