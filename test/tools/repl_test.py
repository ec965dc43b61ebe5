import subprocess
import tempfile
import unittest
from pathlib import Path

from terminal import Terminal

UP, LEFT, CONTROL_C, CONTROL_D = "\x1b[A", "\x1b[D", "\x03", "\x04"
SET_ASIDE = "set aside until later lines supply what is missing; :undo drops it"


class ReplTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.start()

    def start(self, *arguments):
        self.terminal = Terminal(["tlc", "repl", *arguments], self.folder)
        self.addCleanup(self.terminal.close)
        return self.terminal.read_to_prompt()

    def says(self, line, *wanted):
        self.assertEqual(self.terminal.enter(line), list(wanted))

    def mentions(self, line, *parts):
        shown = "\n".join(self.terminal.enter(line))
        for part in parts:
            self.assertIn(part, shown)

    def write_program(self):
        (self.folder / "my data").mkdir()
        (self.folder / "my data/edges.tsv").write_text("A\tB\nB\tC\n")
        (self.folder / "my data/p.tl").write_text('Edge(x, y) = "edges.tsv"\nEdge(A, y)?\n"out.tsv" = Edge\n')

    def test_facts_rules_and_undo(self):
        self.says("Edge(A, B), Edge(B, C)")
        self.says("Path(x, y) :- Edge(x, y).")
        self.says("Path(x, z) :- Path(x, y), Edge(y, z).")
        self.says("Path(A, z)?", "Path(A, B)", "Path(A, C)")
        self.mentions(":plan Path(A, z)", "join for Path")
        self.says(":type Path", "Path(x: symbol, y: symbol)  // a recursive relation")
        self.says(":undo", "undone: Path(x, z) :- Path(x, y), Edge(y, z).")
        self.says("Path(A, z)?", "Path(A, B)")
        self.says("N = 2. N?", "N = 2")
        self.says("Path(B, z)?", "Path(B, C)")
        self.terminal.press(CONTROL_D)
        self.terminal.read_to_end()
        self.assertEqual(self.terminal.status, 0)

    def test_an_error_loses_nothing(self):
        self.says("X = [1, 2]")
        self.mentions("X(1, 2, 3)", "<repl>:2:1: error:", "the other definition is here")
        self.mentions("Y = ) 3", "closes no bracket")
        self.mentions("Nothing?", "'Nothing' is not defined")
        self.mentions(":load absent.tl", "cannot read 'absent.tl'")
        self.mentions(":wrong", "no command ':wrong'")
        self.mentions(":load", "write it as :load FILE")
        self.says(":list", "    1 | X = [1, 2]")
        self.says('R(x) = "absent.tsv"')
        self.mentions("R?", "absent.tsv: error")
        self.says("extern abort(x). Z = abort(X[0])")
        self.mentions("Z?", "the run ended")
        self.says("X[1]?", "X[1] = 2")

    def test_control_c_ends_a_line_or_a_run_and_not_the_session(self):
        self.says("learn W = 1. Loss = W^2. N = 5")
        self.says("minimize Loss with sgd(steps = 1e15)")
        self.terminal.press("W?\r")
        self.terminal.read_until(lambda text: "steps/s" in text)
        self.terminal.press(CONTROL_C)
        self.assertIn("interrupted", self.terminal.read_to_prompt())
        self.says("M = (1 +")
        self.terminal.press(CONTROL_C)
        self.assertTrue(self.terminal.read_to_prompt().endswith("tl> "))
        # This needs no training, or it would never end.
        self.says("N?", "N = 5")

    def test_a_statement_goes_on_over_lines(self):
        for line in ("M = [[1, 2],", "     [3, 4]]", "Big(i) :-", "M[i, 0] > 2,", "i > 0.", "S = M[0, 0]", "+ M[1, 1]"):
            self.says(line)
        self.says("Big? S?", "Big(1)", "S = 5")
        self.says("T = (1 +")
        self.mentions("", "never closed")

    def test_a_line_never_continues_the_wrong_statement(self):
        self.says("A = 1")
        self.mentions("B = )", "closes no bracket")
        self.mentions("+ 2", "starts with an operator")
        self.says("A?", "A = 1")
        self.mentions("- 5", "starts with an operator")
        for line in ("C = 2", "// and", "+ 3"):
            self.says(line)
        self.says("C?", "C = 5")
        self.says(":forget C", "dropped: C = 2", "dropped: + 3")
        self.says("A?", "A = 1")

    def test_lines_may_come_in_any_order(self):
        self.mentions("Typo(x) :- Evn(x).", "'Evn' is not defined", SET_ASIDE)
        self.mentions("Even(n) :- Odd(m), n = m + 1, n < 5.", "'Odd' is not defined", SET_ASIDE)
        self.says("Odd(n) :- Even(m), n = m + 1.", "now in force: Even(n) :- Odd(m), n = m + 1, n < 5.")
        self.says("Even(0)")
        self.says("Even?", "Even(0)", "Even(2)", "Even(4)")
        self.mentions("Typo?", "'Evn' is not defined")

    def test_forget_makes_room_for_another_definition(self):
        self.says("N = 2")
        self.says("Twice = 2 N")
        self.says(":forget N", "dropped: N = 2", "set aside: Twice = 2 N")
        self.says("N = 4", "now in force: Twice = 2 N")
        self.says("Twice?", "Twice = 8")
        self.mentions(":undo", "N = 4")
        self.mentions(":undo", ":forget")
        self.says("Twice?", "Twice = 4")

    def test_editing_completion_and_history(self):
        self.says('Village("São 🌋"), Villain(Bo)')
        self.says("Villag\t?", 'Village("São 🌋")')
        self.says(f"Villain(x?{LEFT})", "Villain(Bo)")
        self.says(UP + UP, 'Village("São 🌋")')
        self.start()
        self.says(UP * 4)
        self.says("Village?", 'Village("São 🌋")')

    def test_a_loaded_program_has_its_data_beside_it(self):
        self.write_program()
        (self.folder / "edges.tsv").write_text("P\tQ\n")
        self.says(":load my data/p.tl")
        self.says('Other(x, y) = "edges.tsv"')
        self.says("Edge? Other?", "Edge(A, B)", "Edge(B, C)", "Other(P, Q)")
        self.assertFalse((self.folder / "out.tsv").exists())
        self.start("my data/p.tl")
        self.says(":run", "Edge(A, B)")
        self.assertEqual((self.folder / "out.tsv").read_text(), "A\tB\nB\tC\n")

    def test_what_is_saved_runs(self):
        self.says("N = 2")
        self.says(":save p.tl")
        self.says("M = 3")
        self.mentions(":save p.tl", "exists")
        self.assertEqual((self.folder / "p.tl").read_text(), "N = 2\n")

    def test_a_pipe_gets_no_prompts_and_a_status(self):
        def piped(text):
            result = subprocess.run(["tlc", "repl"], input=text.encode(), capture_output=True, check=False)
            return result.returncode, result.stdout.decode()

        self.assertEqual(piped("\ufeffB = A +\r\n\r\n1\r\nA = 2\r\nB?"), (0, "B = 3\n"))
        self.assertEqual(piped("A = 2\nB?\nA?\n"), (1, "A = 2\n"))
        self.assertEqual(piped("A = (2\n"), (1, ""))


if __name__ == "__main__":
    unittest.main()
