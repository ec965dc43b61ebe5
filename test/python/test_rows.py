import pickle
import unittest

import numpy as np
import tensorlogic as tl
from numpy.testing import assert_allclose, assert_array_equal
from optional import needs

CLOSURE = tl.compile("""
    Edge(source, target) = rows()
    Path(x, y) :- Edge(x, y).
    Path(x, z) :- Path(x, y), Edge(y, z).
    Path?
""")
DOUBLE = tl.compile("Cost[x, y] = rows()\nTwice[x, y] = 2 Cost[x, y]\nTwice?")


def closure(edges):
    paths = set(edges)
    while more := {(x, z) for x, y in paths for w, z in edges if w == y} - paths:
        paths |= more
    return sorted(paths)


class Rows(unittest.TestCase):
    def test_nothing_passes_between_calls(self):
        random = np.random.default_rng(0)
        for label in (int, str, lambda n: -(10**12) * n, lambda n: f"é\0\t{n}") * 10:
            edges = [(label(x), label(y)) for x, y in random.integers(12, size=(random.integers(20), 2)).tolist()]
            self.assertEqual(CLOSURE(Edge=edges)["Path"], closure(edges))

    def test_every_form_of_a_relation(self):
        edges = [(0, 1), (1, 2)]
        forms = [set(edges), iter(edges), [[0, 1], [1, 2]], np.array(edges, np.uint64), np.eye(3, k=1, dtype=bool)]
        for given in [*forms, tl.Rows([[0, 1], np.array([1, 2], np.int8)]), CLOSURE(Edge=edges)["Path"]]:
            self.assertEqual(CLOSURE(Edge=given)["Path"], closure(edges))

    def test_any_frame_is_read_by_its_names(self):
        class Frame:
            columns = ("target", "source")

            def __getitem__(self, name):
                return {"target": [2], "source": [1]}[name]

            def __array__(self):
                return np.array([[2, 1]])

        self.assertEqual(CLOSURE(Edge=Frame())["Path"], [(1, 2)])

    def test_masked_rows_are_refused(self):
        with self.assertRaisesRegex(tl.CallError, "masked"):
            CLOSURE(Edge=np.ma.masked_equal([[0, 1], [1, 9]], 9))

    def test_values(self):
        for given in (
            [("b", 1, 0), ("a", 2, 1.5)],
            {("b", 1): 0, ("a", 2): 1.5},
            tl.Rows([["b", "a"], [1, 2]], [0, 1.5]),
        ):
            self.assertEqual(DOUBLE(Cost=given)["Twice"], [("a", 2, 3), ("b", 1, 0)])
        self.assertEqual(DOUBLE(Cost=[])["Twice"], [])
        adding = tl.compile("Cost[x] = rows(repeats = add)\nCost?")
        self.assertEqual(adding(Cost=[("a", 1), ("b", 2), ("a", 4)])["Cost"], [("a", 5), ("b", 2)])

    def test_integers_that_meet_symbols_are_symbols(self):
        self.assertEqual(CLOSURE(Edge=[(1, "2"), (2, "x")])["Path"], [("1", "2"), ("1", "x"), ("2", "x")])

    def test_rows_are_a_sequence(self):
        rows = DOUBLE(Cost=[(0, 1, 1), (2, 0, 2)])["Twice"]
        self.assertEqual((len(rows), rows[-1], rows[:1], (0, 1, 2) in rows), (2, (2, 0, 4), [(0, 1, 2)], True))
        self.assertEqual(pickle.loads(pickle.dumps(rows)), rows)
        assert_array_equal(rows.to_numpy(), [[0, 2], [0, 0], [4, 0]])
        with self.assertRaisesRegex(tl.CallError, "positions"):
            DOUBLE(Cost=[(-1, 1, 1)])["Twice"].to_numpy()

    def test_queries_of_one_tensor(self):
        results = tl.compile("R(1, 2), R(2, 3)\nS(4)\nR(1, y)?\nR(x, 3)?\nR?\nS(4)?")()
        self.assertEqual(results, {"R(1, y)": [(1, 2)], "R(x, 3)": [(2, 3)], "R": [(1, 2), (2, 3)], "S": [(4,)]})

    def test_the_form_of_a_result(self):
        text = """
            Edge, Link = rows()
            X = array()
            Free[n, d] = Edge(n, m) X[m, d]
            Ranged[n, d] = Link(m, n) X[m, d] X[n, d]
            Pairs[n, m] = Edge(n, m) X[m, d]
            Free?
            Ranged?
            Pairs?
        """
        inputs = {"Edge": [(1, 0)], "Link": [(1, 0)], "X": [[2], [3], [4]]}
        results = tl.compile(text)(**inputs)
        self.assertEqual((results["Free"], results["Pairs"]), ([(1, 0, 2)], [(1, 0, 2)]))
        assert_array_equal(results["Ranged"], [[6], [0], [0]])
        self.assertEqual(tl.compile(text, sparse=["Ranged"])(**inputs)["Ranged"], [(0, 0, 6)])

        dense = tl.compile("T[x] = rows()\nT?", dense=["T"])
        assert_array_equal(dense(T={2: 5})["T"], [0, 0, 5])
        self.assertEqual(dense(T={})["T"].shape, (0,))
        with self.assertRaisesRegex(tl.RunError, "holds -1, which cannot be a position"):
            dense(T={-1: 5})
        with self.assertRaisesRegex(tl.CallError, "cannot be an array"):
            dense(T={"a": 5})

    @needs("scipy")
    def test_sparse_matrices(self):
        import scipy.sparse

        square = tl.compile("M[i, j] = rows()\nS[i, k] = M[i, j] M[j, k]\nS?")
        matrix = scipy.sparse.random(40, 40, 0.1, random_state=0)
        for given in matrix, matrix.tocsr(), matrix.tocsc(), matrix.tolil(), matrix.todok():
            assert_allclose(square(M=given)["S"].to_scipy((40, 40)).toarray(), (matrix @ matrix).toarray())
        repeated = scipy.sparse.coo_array(([1, 2, 0], ([0, 0, 1], [1, 1, 2])))
        self.assertEqual(DOUBLE(Cost=repeated)["Twice"], [(0, 1, 6), (1, 2, 0)])
        self.assertEqual(CLOSURE(Edge=repeated)["Path"], [(0, 1)])
        self.assertEqual(repeated.nnz, 3)

    @needs("pandas")
    def test_data_frames(self):
        import pandas

        named = pandas.DataFrame({"Note": [0, 0], "Target": ["b", "c"], "source ": pandas.Categorical(["a", "b"])})
        for given in named, pandas.DataFrame({"u": ["a", "b"], "v": ["b", "c"]}):
            frame = CLOSURE(Edge=given)["Path"].to_pandas()
            self.assertEqual(frame.to_dict("list"), {"x": ["a", "a", "b"], "y": ["b", "c", "c"]})
        frame = DOUBLE(Cost=pandas.DataFrame({"cost": [1], "x": [2], "y": ["z"]}))["Twice"].to_pandas()
        self.assertEqual(frame.to_dict("records"), [{"x": 2, "y": "z", "Twice": 2}])
        for wrong, message in [
            ({"target": [1], "from": [2]}, "takes the columns"),
            ({"u": ["a", None], "v": [1, 2]}, "row 1"),
        ]:
            with self.assertRaisesRegex(tl.CallError, message):
                CLOSURE(Edge=pandas.DataFrame(wrong))
