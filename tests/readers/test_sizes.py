"""Sizes that a file only claims cost no memory. Usage: test_sizes.py BUILD"""

import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(sys.argv.pop(1)).resolve() / "bin"
CAP = 1 << 30
HUGE = 10**10


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


class UnderACap(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content, size=None):
        (self.folder / name).write_bytes(content)
        os.truncate(self.folder / name, size or len(content))
        return name

    def refuse(self, message, program, *arguments):
        done = subprocess.run(
            [BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"CTRL_DEVICE": "cpu", "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=cap_memory,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(message, done.stderr)

    def test_applications(self):
        clip = self.write("clip", b"YUV4MPEG2 W32768 H32768 C444alpha\nFRAME\n")
        self.refuse("one frame of 32768x32768 has", "ctrl-bench", "sobel", "--input", clip)
        grid = self.write("grid", b"1\n2\n")
        problem = "--rows", 10**6, "--cols", 10**6, "--temp", grid, "--power", grid
        self.refuse("GiB of memory", "ctrl-bench", "hotspot", *problem)
        self.refuse("binary data", "ctrl-bench", "spike", "--input", self.write("z", b"", HUGE))

    def test_arrays(self):
        port = {"name": "a", "type": "array", "class": "float", "length": HUGE, "position": 0}
        text = json.dumps({"kernel_name": "k", "aocx": "k.aocx", "inputs": port, "outputs": port})
        run = "ctrl", "run", self.write("k.json", text.encode())
        header = repr({"descr": "<f4", "fortran_order": False, "shape": (HUGE,)}).encode()
        for message, content, size in (
            ("holds 0 of its", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header, None),
            ("header is cut short", b"\x93NUMPY\2\0\xff\xff\xff\xff", HUGE),
            ("it has 2 numbers", b"1,2\n", None),
            ("neither an .npy file nor text", b"1,2\n", HUGE),
        ):
            self.refuse(message, *run, self.write("a", content, size))

    def test_files_that_are_far_too_long(self):
        file = self.write("long.cl", b"[", HUGE)
        self.refuse("the limit is 1.0 MiB", "ctrl", "run", file)
        self.refuse("is not a trace", "ctrl", "trace", file)
        self.refuse("and the limit is", "ctrl", "fpga", "build", file, "--emulation")
        self.refuse("neither an aocx nor an xclbin", "ctrl", "inspect", file)

    def test_binaries(self):
        head = bytearray(b"xclbin2\0".ljust(456, b"\0"))
        struct.pack_into("<Q", head, 304, len(head))
        struct.pack_into("<I", head, 448, 2**32 - 1)
        self.refuse("section", "ctrl", "inspect", self.write("k.xclbin", head))


if __name__ == "__main__":
    unittest.main()
