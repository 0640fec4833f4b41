"""What comes with the module: the command, the stubs, the manual's code and the benchmark rows."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

from support import BUILD, DESCRIPTIONS, Test

import ctrl

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\s*```output\n(.*?)^```$)?", re.M | re.S)


class Package(Test):
    def output_of(self, *command, **settings):
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_it_uses_its_own_libctrl(self):
        ctrl.devices()
        mapped = set(re.findall(r"/\S*/libctrl[-.]\S*", Path("/proc/self/maps").read_text()))
        self.assertTrue(mapped)
        for library in mapped:
            self.assertTrue(Path(library).is_relative_to(Path(ctrl.__file__).resolve().parent))

    def test_it_gives_the_command(self):
        command = Path(sys.executable).with_name("ctrl")
        self.assertIn(ctrl.__version__, self.output_of(command, "--version"))
        listed = self.output_of(command, "devices")
        for device in ctrl.devices():
            self.assertIn(device.name, listed)

    def test_the_stubs_name_what_the_module_has(self):
        def check(scope, nodes):
            declared = {node.name: node for node in nodes if hasattr(node, "name")}
            self.assertLessEqual({n for n in vars(scope) if n[0] != "_"}, set(declared), scope)
            for name, node in declared.items():
                member = getattr(scope, name)
                if isinstance(node, ast.ClassDef):
                    check(member, node.body)
                elif not isinstance(member, property) and name[0] != "_":
                    for argument in node.args.args + node.args.kwonlyargs:
                        self.assertRegex(member.__doc__, rf"[( ]{argument.arg}\b", name)

        stubs = Path(ctrl._core.__file__).with_name("_core.pyi")
        self.assertTrue(stubs.with_name("py.typed").exists())
        check(ctrl._core, ast.parse(stubs.read_text()).body)

    def test_the_manual_runs(self):
        self.device("opencl")
        blocks = BLOCK.findall(PAGE.read_text())
        self.assertTrue(blocks)
        for code, output in blocks:
            with self.subTest(code):
                self.assertEqual(
                    self.output_of(sys.executable, "-c", code, cwd=DESCRIPTIONS), output
                )

    def test_the_benchmark_rows_run(self):
        self.device("opencl")
        if not (BUILD / "bin/ctrl-bench").exists():
            self.skipTest("ctrl-bench was not built")
        command = BUILD / "bin/ctrl-bench", "compare", "P1", "P2", "--quick", "--json"
        results = json.loads(self.output_of(*command, "--repeats", "1"))["results"]
        ours = [entry for entry in results if entry.get("case", "").startswith("Python")]
        self.assertEqual({entry["row"] for entry in ours}, {"P1", "P2"})
        for entry in ours:
            self.assertGreater(entry["peers"][0]["ratio"], 0)
        lines = {line["name"]: line for line in results[-1]["lines"]}
        self.assertGreater(lines["Python, double vector"]["kernel"], 0)
