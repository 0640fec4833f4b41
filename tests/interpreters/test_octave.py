"""The Octave package, installed by `pkg install` into a home folder outside the checkout."""

import shutil

import interpreter
from installation import SOURCE, WARNINGS

SCRIPTS = interpreter.HERE / "octave"
OCTAVE = ["octave-cli", "--quiet", "--norc", "--no-history", "--path", SCRIPTS]


class Octave(interpreter.InterpreterTest):
    programs = ["octave-cli", "mkoctfile", "make"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        home = str(cls.scratch / "home")
        cls.environment |= {"HOME": home, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        (cls.scratch / "home").mkdir()
        archive = shutil.make_archive(cls.scratch / "ctrl", "gztar", SOURCE / "bindings", "octave")
        flags = " ".join(["-O0", *WARNINGS])
        cls.output_of(*OCTAVE, "--eval", f"pkg install -local {archive}", CXXFLAGS=flags)

    def run_script(self, name, device, first=""):
        self.check_clean(*OCTAVE, "--eval", f"pkg load ctrl; device = '{device}'; {first} {name}")

    def test_interrupts(self):
        lines = (SCRIPTS / "interrupts.m").read_text()
        typed = f"pkg load ctrl; device = '{self.pocl()}';\n{lines}disp('ended');\n"
        output = self.check_clean(*OCTAVE, "--interactive", "--no-line-editing", typed=typed)
        self.assertNotIn("failed", output)
        self.assertIn("ended", output)

    def test_saved_workspace(self):
        # Octave says that it leaves out a part of each tile.
        self.run_script("saving", self.pocl(), "warning('off', 'all');")
        self.run_script("restoring", self.pocl())

    def test_uses_only_the_syntax_that_matlab_has(self):
        files = sorted((SOURCE / "bindings/octave/inst").rglob("*.m"))
        self.assertTrue(files)
        parse = "".join(f"__parse_file__('{file}');" for file in files)
        name = "Octave:language-extension"
        self.check_clean(*OCTAVE, "--eval", f"warning on {name}; {parse} warning off {name}")
        for file in files:
            self.assertNotRegex(
                file.read_text(), r'["#]|\bend(if|for|while|function|_try)|\bprintf'
            )

    def test_page(self):
        self.check_page("matlab.md", "matlab", "page.m", *OCTAVE, "--eval", "pkg load ctrl; page")

    def test_benchmark(self):
        self.check_benchmark("call.m", *OCTAVE)
