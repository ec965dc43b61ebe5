// A letter and its accent are the composed letter, wherever they come from. The name of a file stays as it is spelled.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: sed 's/e@/e\xCC\x81/g' typed.tl > p.tl && printf 'Rene\314\201\t1\nRené\t2\n' > "$(printf 'e\314\201.tsv')"
// RUN: tlc run p.tl | FileCheck %s --match-full-lines
// RUN: printf 'René\t1\nRené\t2\n' > other.tsv
// RUN: tlc run p.tl --input "$(printf 'Donne\314\201e')=other.tsv" | FileCheck %s --match-full-lines

//--- typed.tl
Donne@e(name, n: int) = "e@.tsv"
Stated("Rene@"), Stated("Ren\u00e9"), Stated("Rene\u0301")
Count = Stated(x)
Count?
// CHECK: Count = 1
Sum = Donnée(Rene@, n) n
Sum?
// CHECK-NEXT: Sum = 3
Made(x) :- Stated(x), x = cat("Rene", "\u0301"), match(x, "e@$").
Made?
// CHECK-NEXT: Made(René)
