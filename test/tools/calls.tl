// A build never replaces a file of the program, even by its default name, nor a run its text.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: not tlc build edges.tl 2>&1 | FileCheck %s -DFILE=edges
// RUN: not tlc build edges.tl -F elsewhere 2>&1 | FileCheck %s -DFILE=edges
// RUN: not tlc build edges.tl -o ./edges.tl 2>&1 | FileCheck %s -DFILE=edges.tl
// RUN: not tlc build edges.tl -o parts.tl 2>&1 | FileCheck %s -DFILE=parts.tl
// RUN: not tlc build --library edges.tl -o parts.tl 2>&1 | FileCheck %s -DFILE=parts.tl
// RUN: not tlc run writes.tl 2>&1 | FileCheck %s -DFILE=parts.tl
// RUN: not tlc build writes.tl 2>&1 | FileCheck %s -DFILE=parts.tl
// RUN: not tlc run edges.tl --log edges.tl 2>&1 | FileCheck %s -DFILE=edges.tl
// CHECK: an output would replace '[[FILE]]'
// RUN: tlc run edges.tl | grep -x 'Edge(A, B)'

// RUN: not tlc 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: name a command: run, build, check,
// RUN: not tlc edges.tl 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: error: 'edges.tl' is not a command; to run it, write tlc run edges.tl

//--- edges.tl
include "parts.tl"
Edge?
//--- writes.tl
include "parts.tl"
"./parts.tl" = Edge
//--- parts.tl
Edge(x, y) = "edges"
//--- edges
A	B
