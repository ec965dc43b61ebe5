// Where there is no derivative, and where the plain formula would overflow.
// RUN: tlc run %s | FileCheck %s --match-full-lines

X = [3, 1, 3, 0]
Top max= X[i]
Ties[i] = grad(Top, X[i])
Ties?
// CHECK:      Ties[0] = 0.5
// CHECK-NEXT: Ties[1] = 0
// CHECK-NEXT: Ties[2] = 0.5
// CHECK-NEXT: Ties[3] = 0

Zero = 0
Corners = relu(Zero) + abs(Zero) + sqrt(Zero) + step(Zero) + 4 max(Zero, 0)
AtCorners = grad(Corners, Zero)
AtCorners?
// CHECK-NEXT: AtCorners = 2

Null = [0, 0]
Unit[i.] = normalize(Null[i])
Flat = Unit[i] + prod[i](Null[i])
AtNull[i] = grad(Flat, Null[i])
AtNull?
// CHECK-NEXT: AtNull[0] = 0
// CHECK-NEXT: AtNull[1] = 0

// A gradient is present where its tensor is, whether or not the scalar reads it there.
Price[Tea] = 2
Price[Jam] = 5
Bill = 3 Price[Tea]
OfPrice[x] = grad(Bill, Price[x])
OfPrice?
// CHECK-NEXT: OfPrice[Jam] = 0
// CHECK-NEXT: OfPrice[Tea] = 3

Far = [0, 2000]
P[i.] = softmax(Far[i])
Sure = sig(Far[1])
Surprise = -log(P[0]) - log(1 - Sure) - log(sig(-Far[1]))
OfFar[i] = grad(Surprise, Far[i])
Surprise?
OfFar?
// CHECK-NEXT: Surprise = 6000
// CHECK-NEXT: OfFar[0] = -1
// CHECK-NEXT: OfFar[1] = 3

// A softmax that a gradient is taken for is not bypassed.
Half[i.] = softmax(Null[i])
Bits = log(Half[0])
OfHalf[i] = grad(Bits, Half[i])
OfHalf?
// CHECK-NEXT: OfHalf[0] = 2
// CHECK-NEXT: OfHalf[1] = 0

// Outside training, dropout does nothing in a range either.
Kept[i: dropout(2, 0.5)] = i
Kept?
// CHECK-NEXT: Kept[0] = 0
// CHECK-NEXT: Kept[1] = 1
