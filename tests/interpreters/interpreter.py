"""What the tests of R and of Octave share. Each installs its package once, as a user would."""

import array
import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from installation import BUILD, SOURCE, InstalledTest

HERE = Path(__file__).resolve().parent


class InterpreterTest(InstalledTest):
    """A subclass names the programs that it needs, and has run_script(name, device)."""

    programs = []

    @classmethod
    def setUpClass(cls):
        for program in cls.programs:
            if not shutil.which(program):
                cls.skip_for_lack_of("an interpreter", program)
        super().setUpClass()
        descriptions = BUILD / "examples/descriptions"
        for file in [*descriptions.glob("*.*"), *(HERE / "kernels").iterdir()]:
            if file.is_file():
                shutil.copy(file, cls.scratch)
        cls.devices = json.loads(cls.output_of(cls.prefix / "bin/ctrl", "devices", "--json"))

    @staticmethod
    def skip_for_lack_of(kind, what):
        print(f"\nSkipped for lack of {kind}: {what}")
        raise unittest.SkipTest(f"{what} is not installed")

    def device(self, model):
        return next((d["name"] for d in self.devices if re.match(model, d.get("model", ""))), None)

    def pocl(self):
        return self.device("(pthread|cpu)-") or self.skip_for_lack_of("an interpreter", "PoCL")

    def emulator(self):
        found = self.device(".*FPGA Emulation")
        return found or self.skip_for_lack_of("an FPGA runtime", "Intel's emulator")

    def check_clean(self, *command, typed=""):
        """Runs a command that must succeed, with no warning. Returns its output."""
        result = subprocess.run(
            command,
            cwd=self.scratch,
            env=self.environment,
            input=typed,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual((result.returncode, result.stderr.strip()), (0, ""), result.stdout)
        return result.stdout

    def check_page(self, page, language, script, *command):
        """A page's blocks are one program, which prints what the `output` blocks say."""
        text = (SOURCE / "docs" / page).read_text()
        code, output = (
            "".join(re.findall(rf"^```{kind}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))
            for kind in (language, "output")
        )
        self.assertTrue(code and output)
        self.pocl()
        (self.scratch / script).write_text(code)
        found = self.check_clean(*command)
        self.assertEqual(found.split(), output.split())

    def check_benchmark(self, script, *interpreter):
        """The script of row P2, on the 256 floats of add.json as a matrix."""
        script = SOURCE / "benchmarks/compare/scripts" / script
        job = ["add.json", self.pocl(), "256", "2", "figures", "result", "float", "8"]
        self.check_clean(*interpreter, script, *job)
        self.assertEqual(len((self.scratch / "figures").read_text().split()), 5)
        result = array.array("d", (self.scratch / "result").read_bytes())
        self.assertEqual(list(result), [1.5 * i for i in range(256)])

    def test_examples_on_pocl(self):
        self.run_script("examples", self.pocl())

    def test_examples_on_the_emulator(self):
        self.run_script("examples", self.emulator())

    def test_conversions_and_errors(self):
        self.run_script("conversions", self.pocl())
