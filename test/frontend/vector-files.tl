// A vector in a .mtx file is a matrix of one column.
// RUN: rm -rf %t && split-file %s %t && cd %t && tlc run write.tl && tlc run read.tl | FileCheck %s
// CHECK: V[1] = 0.75

//--- write.tl
V[1] = 0.75
"v.mtx" = V
//--- read.tl
V[i] = "v.mtx"
V?
