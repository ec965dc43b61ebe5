// Whether an axis of integers in a .safetensors file is read by position or by label.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: tlc run write.tl && tlc run read.tl | FileCheck %s --match-full-lines
// RUN: not tlc run plain.tl 2>&1 | FileCheck %s --check-prefix=PLAIN

//--- write.tl
A = [1, 2, 4, 8]
B = [1, 2, 4, 8]
Far[10] = 1
Far[20] = 2
"m.safetensors" = A, B, Far

//--- read.tl
// Meeting a relation does not take an array's ends away.
A, B = "m.safetensors"
Even(0), Even(2)
Picked[i] = Even(i) A[i]
Taken[i] = Even(i) B[i]
Rise[x] = A[x + 1] - A[x]
Rise?
// CHECK:      Rise[0] = 1
// CHECK-NEXT: Rise[1] = 2
// CHECK-NEXT: Rise[2] = 4
Tail = B[-2:]
Tail?
// CHECK-NEXT: Tail[0] = 4
// CHECK-NEXT: Tail[1] = 8

Far[i: int] = "m.safetensors"
Far?
// CHECK-NEXT: Far[10] = 1
// CHECK-NEXT: Far[20] = 2

//--- plain.tl
Far[i] = "m.safetensors"
Far?
// PLAIN: has other labels in '{{.*}}'; to read it by them, write its index as 'i: int'
