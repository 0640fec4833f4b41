"""`ctrl run` and `ctrl inspect --describe`."""

import json
import runpy
import struct
import unittest

from installation import SOURCE, InstalledTest

KERNEL = """
__kernel void scale(__global const float *a, long w, __global float *b, __global long *echo) {
    b[get_global_id(0)] = 2 * a[get_global_id(0)];
    *echo = w;
}"""
CLEAN = "1.5,2,3\n-4,5,6.25\n"
DOUBLED = "# b\n3,4,6\n-8,10,12.5\n# echo\n-7\n"


def port(name, position, element, length=None):
    kind = {"type": "array", "length": length} if length else {"type": "scalar"}
    return {"name": name, "position": position, "class": element, **kind}


def npy(descr, shape, data, fortran=False):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


class Run(InstalledTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ctrl = cls.prefix / "bin/ctrl"
        if "opencl:0" not in cls.output_of(cls.ctrl, "devices"):
            raise unittest.SkipTest("there is no OpenCL device")
        (cls.scratch / "k.cl").write_text(KERNEL)
        description = {
            "kernel_name": "scale",
            "source": "k.cl",
            "threads": 6,
            "inputs": [port("a", 0, "float", 6), port("w", 1, "long")],
            "outputs": [port("b", 2, "float", 6), port("echo", 3, "long")],
        }
        (cls.scratch / "k.json").write_text(json.dumps(description))

    def run_on(self, content, *options, w="-7"):
        (self.scratch / "a").write_bytes(content.encode() if isinstance(content, str) else content)
        return self.attempt(self.ctrl, "run", "k.json", "a", w, "--device", "opencl:0", *options)

    def test_files_as_people_save_them(self):
        for content in (
            CLEAN,
            '\ufeffsep=;\r\nTrial 2, doubled;;\r\n\r\nx;y;z\r\n1,5;"2";3;\r\n;;\r\n-4;+5;6,25;',
            ",,,\n,1.5,2,3\n,-4,5,6.25\n",
            "# a note\r  1.5  2 3e0\r\u22124 5 6.25\r",
            npy(">f8", (2, 3), struct.pack(">6d", 1.5, -4, 2, 5, 3, 6.25), fortran=True),
        ):
            with self.subTest(content):
                result = self.run_on(content)
                self.assertEqual(result.stdout, DOUBLED, result.stderr)

    def test_outputs_read_back_and_large_integers_stay_whole(self):
        result = self.run_on(CLEAN, "-o", "b.npy", "-o", "echo.csv", w="9007199254740993")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual((self.scratch / "echo.csv").read_text(), "9007199254740993\n")
        written = (self.scratch / "b.npy").read_bytes()
        self.assertEqual(written[128:], struct.pack("<6f", 3, 4, 6, -8, 10, 12.5))
        self.assertIn("6,8,12\n-16,20,25\n", self.run_on(written).stdout)

    def test_bad_input_is_named_and_nothing_is_lost(self):
        kept = self.scratch / "kept.csv"
        kept.write_text("kept")
        for content, w, message in (
            ("1,2,3\n4,x,6", "1", "line 2, column 2: 'x' is not a number"),
            ("#N/A,2,3\n4,5,6", "1", "line 1, column 1: '#N/A' is not a number"),
            (",2,3\n4,5,6", "1", "line 2, column 1: the lines before it have no number"),
            ("1,2,3\n4,5", "1", "line 2 has 2 numbers"),
            ("1,2\n4,5", "1", "it has 4 numbers in 2 rows, and must have 6"),
            ("n/a\n2\n3\n4\n5\n6", "1", "must have 6; line 1, 'n/a', was taken for a title"),
            (npy("<f4", (1, 1, 1, 2, 3), bytes(24)), "1", "it has 5 dimensions"),
            ("1,234;2;3\n4;5;6", "1", "give --decimal comma"),
            ("1,2,3\n4,5,1e60", "1", "line 2: float cannot hold 1e60"),
            (CLEAN, "2.5", "the input 'w': line 1: int64_t cannot hold 2.5"),
            (CLEAN.encode("utf-16"), "1", "UTF-8"),
            (npy("<f4", (2**62, 2**62), b""), "1", "elements, and must have 6"),
            (npy("<f4", (6,), bytes(20)), "1", "it holds 5 of its 6 elements"),
            (npy("<c8", (6,), bytes(48)), "1", "its elements are '<c8'"),
            (CLEAN, "1", "absent/echo cannot be written"),
        ):
            with self.subTest(message):
                result = self.run_on(content, "-o", kept, "-o", "absent/echo", w=w)
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr)
                self.assertEqual(kept.read_text(), "kept")
                self.assertEqual(list(self.scratch.glob("*.part")), [])

    def test_a_draft_lacks_only_what_the_binary_does_not_say(self):
        if "inspect" not in self.output_of(self.ctrl, "--help"):
            self.skipTest("the FPGA backend is not built")
        vendor = runpy.run_path(str(SOURCE / "tests/fpga/vendor_files.py"))
        binary = vendor["xclbin"]("a_board", vendor["read_kernels"](KERNEL))
        (self.scratch / "k.xclbin").write_bytes(binary)
        text = self.output_of(self.ctrl, "inspect", "--describe", "k.xclbin")
        draft = json.loads(text)
        self.assertEqual((draft["board"], draft["xclbin"]), (["a_board"], ["k.xclbin"]))
        self.assertEqual(draft["inputs"][1], port("w", 1, "long"))
        self.assertEqual(draft["outputs"], [port("echo", 3, None, 1) | {"length": None}])
        (self.scratch / "draft.json").write_text(text)
        self.assertIn(
            "inputs[0].class is null", self.attempt(self.ctrl, "run", "draft.json").stderr
        )
