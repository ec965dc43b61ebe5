// The caret stands under its place, also after wide characters and far along a line.
// RUN: split-file %s %t && cd %t
// RUN: not tlc check wide.tl 2>&1 | FileCheck %s --strict-whitespace --match-full-lines
//      CHECK:wide.tl:1:10: error: 'Lost' is not defined
// CHECK-NEXT:    1 | 妈妈(x) :- Lost(x).
// CHECK-NEXT:      |            ^~~~~~~

// RUN: %python -c "print('Y = ' + '1 + ' * 200 + 'Lost' + ' + 1' * 200)" > long.tl
// RUN: not tlc check long.tl 2>&1 | FileCheck %s --check-prefix=LONG --strict-whitespace
// LONG: long.tl:1:805: error:
// LONG-NEXT: 1 | ...{{(.{59})}}Lost{{(.{57})}}...{{$}}
// LONG-NEXT: |{{( {63})}}^~~~{{$}}

// RUN: %python -c "print('Y = Lost\n' * 50)" > many.tl
// RUN: not tlc check many.tl 2>&1 | FileCheck %s --check-prefix=MANY
// MANY-COUNT-20: error: 'Lost' is not defined
// MANY-NOT: error:
// MANY: note: stopped after 20 errors

// RUN: not tlc check controls.tl 2>&1 | FileCheck %s --check-prefix=CONTROLS
// CONTROLS: error: cannot read 'a\u001b[2J\u000ab'
// CONTROLS: error: this cannot be the name of a file

//--- controls.tl
include "a\u001b[2J\nb"
include "controls.tl\u0000x"

//--- wide.tl
妈妈(x) :- Lost(x).
