// Whatever ends a run, the old output stays whole and nothing is left beside it.
// RUN: rm -rf %t && split-file %s %t && cd %t && mkdir out && mkfifo pipe && echo old > out/kept.tsv
// DEFINE: %{intact} = test "$(ls -A out) $(cat out/kept.tsv)" = "kept.tsv old"
// DEFINE: %{stop} = %python %S/Inputs/stop_at_pipe.py

// A kill and Ctrl-C, when the new contents are written and the next output is under way.
// RUN: tlc build piped.tl -o piped
// RUN: %{stop} SIGKILL r pipe tlc run piped.tl && %{intact}
// RUN: %{stop} SIGKILL r pipe ./piped && %{intact}
// RUN: %{stop} SIGINT r pipe ./piped && %{intact}
// Ctrl-C in a fixpoint that has no end.
// RUN: %{stop} SIGINT w pipe tlc run endless.tl && %{intact}
// A signal while `tlc build` links.
// RUN: chmod +x signalling/c++ && (PATH=$PWD/signalling:$PATH; tlc build piped.tl -o out/kept.tsv || echo $? > status)
// RUN: test $(cat status) = 143 && %{intact}

// No room for the file itself, and none for a later one.
// RUN: (ulimit -f 64; not ./piped 2>&1) | FileCheck %s --check-prefix=QUOTA && %{intact}
// QUOTA: out/kept.tsv: error: cannot write the file: File too large
// RUN: not tlc run full.tl 2>&1 | FileCheck %s --check-prefix=FULL && %{intact}
// FULL: /dev/full: error: cannot write the file: No space left on device

// RUN: not tlc run circular.tl 2>&1 | FileCheck %s --check-prefix=INPUT && %{intact}
// INPUT: error: this output would replace an input of the run

// RUN: not tlc run circular.tl --input Old= 2>&1 | FileCheck %s --check-prefix=NAMELESS
// NAMELESS: write NAME=FILE, not 'Old='

// A reader that has seen enough gets no complaint.
// RUN: (tlc run long.tl 2> messages || true) | head -1 | FileCheck %s --check-prefix=HEAD && not test -s messages
// HEAD: N(0)

//--- piped.tl
N(n: 200000) = n >= 0
"out/kept.tsv" = N
rows("pipe") = N
//--- signalling/c++
#!/bin/sh
echo new > "$2"
kill -TERM $PPID
//--- endless.tl
Start(n: int) = rows("pipe")
N(n) :- Start(n).
N(n + 1) :- N(n).
"out/kept.tsv" = N
//--- full.tl
N(1)
"out/kept.tsv" = N
rows("/dev/full") = N
//--- circular.tl
Old(x) = "out/kept.tsv"
New(x) :- Old(x), x != "old".
"out/../out/kept.tsv" = New
//--- long.tl
N(n: 200000) = n >= 0
N?
