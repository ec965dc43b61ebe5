// A run that is interrupted or killed goes on to the same end as an unbroken one.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: tlc build %S/Inputs/long-run.tl -o train
// RUN: ./train > whole.out

// RUN: %python %S/Inputs/interrupt.py SIGINT 500 ./train --checkpoint saved 2>&1 | FileCheck %s --check-prefix=SAVED
// SAVED: saved: saved at step {{[1-9][0-9][0-9]+}}; the same command goes on from there
// RUN: %python %S/Inputs/interrupt.py SIGKILL 500 ./train --checkpoint saved
// RUN: tlc run %S/Inputs/long-run.tl --checkpoint saved 2>&1 > resumed.out | FileCheck %s --check-prefix=RESUMED
// RESUMED: saved: going on from step {{[1-9][0-9][0-9]+}}
// RUN: diff whole.out resumed.out

// RUN: ./train --seed 1 > other-seed.out
// RUN: not diff -q whole.out other-seed.out
// RUN: not ./train --seed 1 --checkpoint saved 2>&1 | FileCheck %s --check-prefix=SEED
// SEED: saved: error: this checkpoint was made with --seed 0
// RUN: sed 's/0.01 /0.02 /' %S/Inputs/long-run.tl > other.tl
// RUN: not tlc run other.tl --checkpoint saved 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: saved: error: this checkpoint is of another program

// A finished run can be made longer, whichever passes run. Names in another order would get each other's parameters.
// RUN: printf 'Ann\t1\nBob\t5\n' > ages.tsv && printf 'Bob\t5\nAnn\t1\n' > turned.tsv
// RUN: tlc run %s -F . --checkpoint ages --set Steps=1
// RUN: tlc run %s -F . --checkpoint ages --passes none | FileCheck %s --check-prefix=LONGER --match-full-lines
// LONGER: Guess[Ann] = 0.875
// LONGER: Guess[Bob] = 4.375
// RUN: not tlc run %s -F . --checkpoint ages --input Age=turned.tsv 2>&1 | FileCheck %s --check-prefix=TURNED
// TURNED: ages: error: this checkpoint is of other data: its symbols differ
// RUN: not tlc run %s -F . --checkpoint twice --log ./twice 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not tlc run %s -F . --checkpoint guesses.tsv 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: is named twice among --log, --checkpoint and the program's outputs
Steps = 3
Age[p] = rows("ages.tsv")
learn Guess[p] = 0
Loss = (Guess[p] - Age[p])^2
minimize Loss with sgd(rate = 0.25, steps = Steps)
Guess?
"guesses.tsv" = Guess
