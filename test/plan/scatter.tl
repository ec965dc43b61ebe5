// Sums by a later column read the table as it is stored, and threads share them, each chunk on a copy of the result.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "[print(n // 4, f'p{n % 50}', n % 7, sep='\t') for n in range(70000)]" > lines.tsv
// RUN: tlc emit plan %s -F . | FileCheck %s --check-prefix=PLAN --implicit-check-not='Line<'
// PLAN: for o in Line(o){{.*}}parallel, on copies
// RUN: tlc run %s -F . -j 1 > one && tlc run %s -F . -j 2 > two && diff one two
// RUN: FileCheck %s --match-full-lines < two
// CHECK: MostUnits = 4200
// CHECK: Spread = -700
Line(o, part, quantity) = "lines.tsv"
Units[part] = Line(o, part, quantity) quantity
Thirds[part] = Line(o, part, quantity) quantity / 3
Most[part] max= Line(o, part, quantity) (quantity - 10)
Least[part] min= Line(o, part, quantity) (quantity + 10)
MostUnits max= Units[part]
Spread = Most[part] - Least[part]
MostUnits? Spread? Thirds?
