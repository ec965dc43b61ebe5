// RUN: split-file %s %t
// RUN: for name in sum average pairs dropout cycle; do \
// RUN:   tlc run %t/$name.tl | FileCheck %s --match-full-lines --check-prefix=$name || exit 1; done
// RUN: tlc run %t/sum.tl --chaining forward | FileCheck %s --match-full-lines --check-prefix=sum
// RUN: for way in forward backward; do \
// RUN:   tlc run %t/ragged.tl --chaining $way | FileCheck %s --match-full-lines --check-prefix=ragged || exit 1; done
// RUN: tlc run %t/vast.tl | FileCheck %s --match-full-lines --check-prefix=vast

//--- sum.tl
// Five examples go in batches of 2, 2 and 1, which are scaled up by 2.5, 2.5 and 5. The other term is whole.
Train(1), Train(2), Train(3), Train(5), Train(6)
learn W[e: 8] = 0
learn Other = 0
Cost[e] = Train(e) W[e]
Fit = -Cost[e]
Loss = Fit - Other
minimize Loss with sgd(rate = 1, epochs = 1, batch[e] = 2, counter = Steps)
InPairs = Train(e) (W[e] == 2.5)
Alone = Train(e) (W[e] == 5)
InPairs?
Alone?
Other?
Fit?
// sum: InPairs = 4
// sum: Alone = 1
// sum: Other = 3
// sum: Fit = -15

//--- average.tl
Y[e: 6] = 1
learn W[e] = 0
Loss avg= -Y[e] W[e]
minimize Loss with sgd(rate = 6, epochs = 1, batch[e] = 4)
InFours = sum[e](round(10 W[e]) == 15)
InTwos = sum[e](round(10 W[e]) == 30)
InFours?
InTwos?
// average: InFours = 4
// average: InTwos = 2

//--- pairs.tl
Met(Ann, Bob), Met(Ann, Cy), Met(Cy, Ann)
learn Busy[x] = 0
Loss avg= -Met(x, y) Busy[x]
minimize Loss with sgd(rate = 1, epochs = 2, batch[x, y] = 1, counter = Steps)
Steps?
Busy?
// pairs: Steps = 6
// pairs: Busy[Ann] = 4
// pairs: Busy[Cy] = 2

//--- dropout.tl
// Each of two steps keeps an element with chance 1/4, and then moves it by 4. Queries see no dropout.
learn W[i: 4000] = 0
Loss = -sum[i](dropout(W[i], 0.75))
minimize Loss with sgd(rate = 1, epochs = 2)
Kept[n: 3] = (W[i] == 4 n) / 4000
AsExpected() :- abs(Kept[0] - 9 / 16) < 0.03, abs(Kept[1] - 6 / 16) < 0.03, abs(Kept[2] - 1 / 16) < 0.02.
Dropped = Loss + W[i]
AsExpected()?
Dropped?
// dropout: AsExpected()
// dropout: Dropped = 0

//--- ragged.tl
// The last step is 3 in every batch, and only the first example gets there: its gradient is 3, scaled up by 2.
X = [[1, 1, 1], [1, 1, 0]]
Seen(e, t) :- X[e, t] > 0.
learn W = 0
H[e, 0] = X[e, 0]
H[e, t + 1] = Seen(e, t) (H[e, t] + W X[e, t])
Loss = X[e, 0] (H[e, *t] + 1)
minimize Loss with sgd(rate = 1, epochs = 1, batch[e] = 1)
W?
// ragged: W = -6

//--- cycle.tl
// The examples are where a fixpoint is present. X is 2 W, so each gradient is 8.
learn W[i: 2] = 1
X[i] = W[i] + 0.5 X[i]
Each[i] = X[i]^2
Loss = Each[e]
minimize Loss with sgd(rate = 0.1, steps = 1, batch[e] = 2)
Percent[i] = round(100 X[i])
Percent?
// cycle:      Percent[0] = 40
// cycle-NEXT: Percent[1] = 40

//--- vast.tl
// Product would take 80 GB for all the examples, and a step needs two of its rows.
learn W[c: 100000] = 0
X[e: 100000] = 1 + e % 2
Product[e, c.] = logsoftmax(X[e] W[c])
Loss avg= -Product[e, 7]
minimize Loss with sgd(rate = 1, steps = 3, batch[e] = 2)
Learned() :- W[7] > 2.9.
Learned()?
// vast: Learned()
