// DEFINE: %{examples} = %root/examples/horn

// RUN: tlc run %{examples}/configurator.tl | FileCheck %s --check-prefix=BIKE --match-full-lines
// BIKE:      BackOut("bike Cargo Motor", RimBrakes)
// BIKE-NEXT: BackOut("bike Racing", Motor)
// BIKE-NEXT: Adds("bike Cargo Motor Discs", Battery)
// BIKE-NEXT: Adds("bike Cargo Motor Discs", Heavy)
// BIKE-NEXT: Adds("bike Cargo Motor Discs", Rack)
// BIKE-NEXT: Adds("bike Cargo Pedals Discs", Rack)
// BIKE-NEXT: Adds("bike Cargo Pedals RimBrakes", Rack)
// BIKE-NEXT: Adds("bike Racing Pedals Discs", NarrowTyres)
// BIKE-NEXT: Adds("bike Racing Pedals RimBrakes", NarrowTyres)
// BIKE-NOT:  {{.+}}

// RUN: tlc run %{examples}/composition.tl | FileCheck %s --check-prefix=PAIR --match-full-lines
// PAIR:      Holds(Break, "Office.Alarm")
// PAIR-NEXT: Holds(Break, "Office.Burglar")
// PAIR-NEXT: Holds(Heat, "Office.Summer")
// PAIR-NEXT: Holds(Heat, Overheating)
// PAIR-NEXT: Holds(Heat, "Plant.Alarm")
// PAIR-NEXT: Holds(Heat, Shutdown)
// PAIR-NEXT: Broken(Rush)
// PAIR-NOT:  {{.+}}

// About one start in eight misses a rule. The default one does not, whatever the rounding.
// RUN: tlc run %{examples}/learned-rules.tl | FileCheck %s --check-prefix=RULES --match-full-lines
// RULES:      Right = 1331
// RULES-NEXT: Wrong = 0

// Chance gives 0.5.
// RUN: tlc run %{examples}/soft-network.tl | FileCheck %s --check-prefix=ROADS
// ROADS: Accuracy = {{0\.9|1$}}
