"""What the tests of the installed package share.

CTRL_TEST_BUILD is a build tree, of which they use examples/descriptions and ctrl-bench.
"""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import ctrl

BUILD = Path(os.environ["CTRL_TEST_BUILD"])
DESCRIPTIONS = BUILD / "examples/descriptions"
_NAMED = os.environ.get("CTRL_TEST_DEVICES")
_FIRST = [d.name for d in ctrl.devices() if d.name == "cpu" or d.name.endswith(":0")]
DEVICES = _NAMED.split(",") if _NAMED else _FIRST
# Each kernel from text costs an FPGA a compilation.
TEXT_DEVICES = [name for name in DEVICES if not name.startswith("fpga")]

SAXPY = (
    "saxpy(float w, IN float x, IO float y)",
    "hit(y, threadId.x) += w * hit(x, threadId.x);",
)
saxpy = ctrl.kernel(*SAXPY)
bump = ctrl.kernel("bump(int by, IO int a)", "hit(a, threadId.x, threadId.y) += by;")


class Test(unittest.TestCase):
    def controllers(self):
        for device in TEXT_DEVICES:
            with ctrl.open(device) as controller:
                yield controller

    def device(self, backend):
        found = [name for name in DEVICES if name.startswith(backend)]
        if not found:
            reason = "an FPGA runtime" if backend == "fpga" else f"a device of {backend}"
            print(f"\nSkipped for lack of {reason}")
            self.skipTest(f"no {backend} device")
        return found[0]

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def describe(self, name, source, inputs, outputs, **fields):
        """Each port is (name, class, length), with no length for a scalar."""
        ports = [
            {"name": port, "class": kind, "position": position}
            | ({"type": "array", "length": length} if length else {"type": "scalar"})
            for position, (port, kind, length) in enumerate(inputs + outputs)
        ]
        folder = self.folder()
        (folder / "k.cl").write_text(source)
        fields |= {"inputs": ports[: len(inputs)], "outputs": ports[len(inputs) :]}
        (folder / "k.json").write_text(json.dumps({"kernel_name": name, "source": "k.cl"} | fields))
        return folder / "k.json"

    def script(self, text, *arguments):
        program = f"import ctrl, numpy as np\nsaxpy = ctrl.kernel(*{SAXPY})\n"
        return subprocess.run(
            [sys.executable, "-c", program + textwrap.dedent(text), *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=120,
        )
