// Blocks that reduce into a recurrence clear its step first, but not the step that its start has written.
// RUN: tlc emit plan %s --eager-passes | grep 'in blocks of'
// RUN: tlc run %s --eager-passes | FileCheck %s --match-full-lines
// RUN: tlc run %s --passes none | FileCheck %s --match-full-lines

Gain = [1, 2]
W[i: 13, j: 13] = (i + j) % 3
State[0, i: 13] = i
Best[t, i] max= Gain[t] W[i, j] State[t, j]
Mixed[t, i] = Gain[t] W[i, j] Best[t, j] + Best[t, i]
State[t + 1, i] max= Gain[t] W[i, j] Mixed[t, j]
Mixed[t, i]?
Total = State[2, i]
Total?
// CHECK: Total = 3468672
