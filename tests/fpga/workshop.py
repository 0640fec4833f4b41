"""A test case with an installed libctrl, and a folder of its own for kernels and binaries."""

import json
import tempfile
from pathlib import Path

from installation import InstalledTest

HERE = Path(__file__).resolve().parent
STAND_IN = HERE / "vendor_files.py"

HEAD = "#define CTRL_FPGA_KERNEL_FILE\n#include <ctrl/ctrl.h>\nCtrl_NewType(int);\n"


def kernel(head, body="", name="k"):
    """A kernel file whose CTRL_KERNEL stands on line 4."""
    return f"{HEAD}CTRL_KERNEL({name}, FPGA, {head}) {{\n{body}\n}}\n"


class FpgaTest(InstalledTest):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.scratch))
        self.out = self.folder / "out"
        self.ctrl = self.prefix / "bin" / "ctrl"
        self.log = self.folder / "vendor.log"

    def need_emulator(self):
        devices = json.loads(self.output_of(self.ctrl, "devices", "--json"))
        if not any("FPGA Emulation" in device.get("model", "") for device in devices):
            print("\nSkipped for lack of an FPGA runtime: Intel's emulator")
            self.skipTest("Intel's emulator is not installed")

    def write(self, name, text):
        path = self.folder / name
        path.write_bytes(text.encode())
        return path

    def try_build(self, source, *options):
        command = (self.ctrl, "fpga", "build", source, "-o", self.out, *options)
        return self.attempt(*command, VENDOR_LOG=str(self.log))

    def build(self, source, *options):
        result = self.try_build(source, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_refused(self, result, *causes):
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        for cause in causes:
            self.assertIn(cause, result.stderr)

    def binaries(self):
        return sorted(path.name for path in self.out.glob("*") if path.is_file())

    def inspect(self, name):
        return json.loads(self.output_of(self.ctrl, "inspect", "--json", self.out / name))
