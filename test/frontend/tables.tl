// Recurrences in two indices, as textbooks write them.
// RUN: tlc run %s | FileCheck %s --match-full-lines
// RUN: tlc run %s --passes none | FileCheck %s --match-full-lines
// RUN: tlc run %s --eager-passes --chaining backward --verify-each | FileCheck %s --match-full-lines

// From kitten to sitting. The last edit is an insertion in the last row, which the shared range of `i` lacks.
S = [107, 105, 116, 116, 101, 110]
T = [115, 105, 116, 116, 105, 110, 103]
Ahead[0, 0] = 0
Ahead[i + 1, j] min= Ahead[i, j] + 1
Ahead[i, j + 1] min= Ahead[i, j] + 1
Ahead[i + 1, j + 1] min= Ahead[i, j] + (S[i] != T[j])
Ahead[6, 7]?
// CHECK:      Ahead[6, 7] = 3
Cells = sum[i, j](present(Ahead[i, j]))
Cells?
// CHECK-NEXT: Cells = 56

// Here the shared ranges start at 1, and the edges meet at 0.
Behind[i, 0] = i
Behind[0, j] = j
Behind[i, j] min= Behind[i - 1, j] + 1
Behind[i, j] min= Behind[i, j - 1] + 1
Behind[i, j] min= Behind[i - 1, j - 1] + (S[i - 1] != T[j - 1])
Behind[6, 7]?
// CHECK-NEXT: Behind[6, 7] = 3

Rest[6, 7] = 0
Rest[i, j] min= Rest[i + 1, j] + 1
Rest[i, j] min= Rest[i, j + 1] + 1
Rest[i, j] min= Rest[i + 1, j + 1] + (S[i] != T[j])
Rest[0, 0]?
// CHECK-NEXT: Rest[0, 0] = 3

// What is read on the way covers those steps too.
Dearer[i, j] min= Named[i, j] + 1
Named[0, 0] = 0
Named[i + 1, j] min= Dearer[i, j]
Named[i, j + 1] min= Dearer[i, j]
Named[i + 1, j + 1] min= Named[i, j] + (S[i] != T[j])
Named[6, 7]?
// CHECK-NEXT: Named[6, 7] = 3

// An alignment in which a gap costs 3 to open and 1 to go on: two matches, and a gap of two at the end.
Match = [[1, -9, -9, -9], [-9, 1, -9, -9]]
Aligned[0, 0] = 0
Aligned[i + 1, j + 1] max= Aligned[i, j] + Match[i, j]
Aligned[i, j] max= Across[i, j]
Aligned[i, j] max= Down[i, j]
Across[i, j + 1] max= Aligned[i, j] - 3
Across[i, j + 1] max= Across[i, j] - 1
Down[i + 1, j] max= Aligned[i, j] - 3
Down[i + 1, j] max= Down[i, j] - 1
Aligned[2, 4]?
// CHECK-NEXT: Aligned[2, 4] = -2

// The steps may come from relations: from kit to site.
From(0, K), From(1, I), From(2, Tee)
To(0, Es), To(1, I), To(2, Tee), To(3, E)
Edits[0, 0] = 0
Edits[i + 1, j] min= Edits[i, j] + 1
Edits[i, j + 1] min= Edits[i, j] + 1
Edits[i + 1, j + 1] min= From(i, c) To(j, c) Edits[i, j]
Edits[i + 1, j + 1] min= From(i, _) To(j, _) (Edits[i, j] + 1)
Edits[3, 4]?
// CHECK-NEXT: Edits[3, 4] = 2

// An index that stays on its step keeps the range of the array that it meets.
Toll = [[1, 3, 1], [1, 5, 1], [4, 2, 1]]
Paid[0, 0] = 1
Paid[i + 1, j] min= Paid[i, j] + Toll[i + 1, j]
Paid[i, j + 1] min= Paid[i, j] + Toll[i, j + 1]
Paid[2, 2]?
// CHECK-NEXT: Paid[2, 2] = 7

// A corner takes the place of one step, and not of its row and its column.
Routes[0, 0] = 1
Routes[i: 4, j: 4] = Routes[i - 1, j] + Routes[i, j - 1]
Routes[3, 3]?
// CHECK-NEXT: Routes[3, 3] = 20
Richest[0, 0] = 100
Richest[i, j] = Toll[i, j] + max(Richest[i - 1, j], Richest[i, j - 1])
Richest[2, 2]?
// CHECK-NEXT: Richest[2, 2] = 111

// A step that is given whole gets nothing from a term that stands in an equation of its own.
Worth[2] = 10
Worth[t: 2] = Worth[t + 1]
Worth[t] = 1
Worth[0]?
// CHECK-NEXT: Worth[0] = 12
