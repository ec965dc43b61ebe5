// What other languages allow gets advice, and what would silently mean something else is refused.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: not tlc check syntax.tl 2>&1 | FileCheck syntax.tl --implicit-check-not=error:
// RUN: not tlc check meaning.tl 2>&1 | FileCheck meaning.tl --implicit-check-not=error:
// RUN: tlc run valid.tl 2>&1 | FileCheck valid.tl

//--- syntax.tl
// CHECK: error:
// CHECK: help: nothing is declared
.decl edge(x: number, y: number)
// CHECK: error:
// CHECK: help: a query ends with its question mark
?- edge(a, X).
// CHECK: error:
// CHECK: help: negate with
p(x) :- edge(x, y), \+ edge(y, x).
// CHECK: error:
// CHECK: help: write '!='
p(x) :- edge(x, y), x <> y.
// CHECK: error:
// CHECK: help: write the indices
C = A @ B
// CHECK: error:
// CHECK: help: an array holds literal numbers with commas
A = [1 2 3]
// CHECK: error:
// CHECK: help: a rule has one ':-'
p(x) :- edge(x, y),
q(x) :- p(x).
// CHECK: error:
// CHECK: help: a query names one tensor
1 + 2?
// CHECK: error: is this one query about 'y', or several?
edge(x, y), edge(y, z)?

// CHECK: :[[@LINE+2]]:22: error: the character '≤' cannot stand here
// CHECK: help: write '<=' or '>='
p(x) :- edge(x, y), x≤y.
// CHECK: :[[@LINE+2]]:6: error: the character '“' cannot stand here
// CHECK: help: put a symbol or a file's name in straight double quotes
edge(“a”, b)

//--- meaning.tl
A = [1, 2]
Edge(Ann, Bo)
// CHECK: :[[@LINE+1]]:6: error: a full stop ends the equation before 'sum'
S = A.sum()
// CHECK: :[[@LINE+1]]:1: error: this would state a fact, and print nothing
print(A)
// CHECK: :[[@LINE+2]]:12: error: is this a fact, or a condition of the rule above it?
Both(x) :- Edge(x, y)
           Edge(y, x).
// CHECK: :[[@LINE+2]]:1: error: is this a fact, or a condition of the rule above it?
Back(x) :- Edge(x, y)
Edge(y, x).
// CHECK: :[[@LINE+1]]:9: error: is this one number, or a product of two?
Price = 1 000
// CHECK: :[[@LINE+1]]:8: error: is this one number, or a product of two?
Debt = -1.000.000
// CHECK: :[[@LINE+1]]:6: error: is this one number, or a product of two?
Z[i: 10 000] = 0
// CHECK: error: 'mean' is not defined
// CHECK: help: write avg[i](...)
M = mean(A)
// CHECK: :[[@LINE+1]]:3: error: a range or a slice has constant bounds
R[i: 1:4] = i

//--- valid.tl
e(a).e(b).
N = 2. f(c)
g(x) :- e(x).
  h(d).
k(y) :- e(y) .
f(y)
P = 2*100 + 2 0.5 + (2) 100 + N^2 100 + 2 1e5
// CHECK: note: the program has no query and no output
