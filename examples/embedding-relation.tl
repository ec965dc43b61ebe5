// A relation as the sum of the outer products of its pairs. Every pair scores with a deviation over sqrt(Facts) / D,
// and among millions of pairs some pass the threshold by chance.
Objects = 2000
Facts = 1000
D = 256

Draw[x: Objects, d: D] = normal()
Emb[x, d.] = normalize(Draw[x, d])
Subject(x: Facts) = 1
Fact(x, y) :- Subject(x), y = (13 * x + 5) % Objects.

Stored[i, j] = Fact(x, y) Emb[x, i] Emb[y, j]
Score[x, y] = Emb[x, i] Stored[i, j] Emb[y, j]

Noise = sqrt(sum[x, y](!Fact(x, y) Score[x, y]^2) / (Objects^2 - Facts))
Missed = Fact(x, y) (Score[x, y] <= 0.5)
Invented = !Fact(x, y) (Score[x, y] > 0.5)
Noise?
Missed?
Invented?
