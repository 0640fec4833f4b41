"""ctrl-bench hotspot."""

import struct
import zlib

from harness import BenchTest, configurations, devices, shared_data

ROWS, COLS = 3, 4
TEMP = [f"{320 + 7 * cell % 12}.25" for cell in range(ROWS * COLS)]
POWER = [f"{cell % 5 * 700}.5" for cell in range(ROWS * COLS)]
SMALL = ("hotspot", "--rows", ROWS, "--cols", COLS, "--temp", "temp", "--power", "power")


def values(output: bytes) -> list[float]:
    return [float(field) for field in output.split()[1::2]]


def model_step(temp: list[float], power: list[float]) -> list[float]:
    h, w, t, k = 0.016 / ROWS, 0.016 / COLS, 0.0005, 100
    cap = 0.5 * 1.75e6 * t * w * h
    rx, ry, rz = w / (2 * k * t * h), h / (2 * k * t * w), t / (k * h * w)
    dt = min(0.001 * 0.5 * t * 1.75e6 / 3e6, 0.9 * cap / (2 / rx + 2 / ry + 1 / rz))

    def at(row: int, col: int) -> float:
        return temp[min(max(row, 0), ROWS - 1) * COLS + min(max(col, 0), COLS - 1)]

    def flow(row: int, col: int) -> float:
        here = at(row, col)
        vertical = (at(row - 1, col) + at(row + 1, col) - 2 * here) / ry
        horizontal = (at(row, col - 1) + at(row, col + 1) - 2 * here) / rx
        return power[row * COLS + col] + vertical + horizontal + (80 - here) / rz

    return [at(row, col) + dt / cap * flow(row, col) for row in range(ROWS) for col in range(COLS)]


class SmallGrid(BenchTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("temp", "\n".join(TEMP) + "\n")
        self.write("power", "\n".join(POWER) + "\n")


class Results(SmallGrid):
    def test_reproduces_rodinia(self) -> None:
        data = shared_data("hotspot")
        expected = values((data / "expected_512_2steps").read_bytes())
        problem = ("hotspot", "--rows", 512, "--cols", 512, "--steps", 2, "--output", "out")
        inputs = ("--temp", data / "temp_512", "--power", data / "power_512")
        for options in configurations():
            with self.subTest(options):
                self.assertTrue(self.report(*problem, *inputs, "--verify", *options)["verified"])
                pairs = zip(values(self.read("out")), expected, strict=True)
                self.assertLessEqual(max(abs(found - right) for found, right in pairs), 1.1e-3)

    def test_follows_the_formula(self) -> None:
        expected = list(map(float, TEMP))
        for _ in range(51):
            expected = model_step(expected, list(map(float, POWER)))
        found = values(self.succeed(*SMALL, "--steps", 51, "--output", "-"))
        for cell, right in zip(found, expected, strict=True):
            self.assertAlmostEqual(cell, right, delta=1.5e-3)

    def test_snapshots_verify(self) -> None:
        for options in configurations():
            for every, snapshots in ((1, 25), (4, 6)):
                with self.subTest(options, every=every):
                    problem = ("hotspot", "--rows", 301, "--cols", 515, "--steps", 25)
                    report = self.report(*problem, "--snapshot-every", every, "--verify", *options)
                    self.assertEqual(report["snapshots"], snapshots)
                    self.assertLess(report["error"], 1e-3)

    def test_thin_and_fine_grids_verify_and_stay_stable(self) -> None:
        for rows, cols in ((1, 1), (1, 5000), (5000, 1), (2, 2), (40, 4096)):
            for options in configurations()[1::2]:
                with self.subTest(options, rows=rows, cols=cols):
                    problem = ("hotspot", "--rows", rows, "--cols", cols, "--steps", 10)
                    report = self.report(*problem, "--verify", *options)
                    self.assertTrue(315 < report["min"] <= report["max"] < 345, report)

    def test_output_has_six_digits(self) -> None:
        self.write("temp", "323.861076\n1e-5\n1234567\n\u22122\n" * 3)
        output = self.succeed(*SMALL, "--steps", 0, "--output", "-")
        self.assertTrue(
            output.startswith(b"0\t323.861\n1\t1e-05\n2\t1.23457e+06\n3\t-2\n4\t"), output
        )

    def test_image_maps_the_range_to_its_palette(self) -> None:
        self.write("temp", "".join(f"{300 + cell % COLS}\n" for cell in range(ROWS * COLS)))
        self.succeed(*SMALL, "--steps", 0, "--image", "map.png")
        png = self.read("map.png")
        self.assertEqual(png[:8], b"\x89PNG\r\n\x1a\n")
        self.assertEqual(struct.unpack(">II", png[16:24]), (COLS, ROWS))
        pixels = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
        self.assertEqual(pixels, bytes([0, 0, 85, 170, 255]) * ROWS)


class Passes(BenchTest):
    """The kernel that takes several steps in a pass."""

    def setUp(self) -> None:
        super().setUp()
        self.cuda = [device for device in devices() if device.startswith("cuda")]

    def test_is_the_default_only_where_it_runs_and_helps(self) -> None:
        for device in devices():
            problem = ("hotspot", "--rows", 5, "--cols", 5, "--steps", 3, "--device", device)
            default = "pass" if device in self.cuda else "step"
            self.assertEqual(self.report(*problem)["kernel"], default)
            self.assertEqual(self.report(*problem, "--kernel", "step")["kernel"], "step")
            self.assertEqual(self.report(*problem, "--snapshot-every", 1)["kernel"], "step")

    def test_equals_single_steps_at_any_size_and_count(self) -> None:
        if not self.cuda:
            self.skipTest("there is no CUDA device")
        # Around the width of a strip and the depth of a pass, with and without whole quads.
        cases = (
            (1, 1, 1),
            (3, 4, 13),
            (11, 104, 12),
            (25, 105, 11),
            (1501, 212, 25),
            (70, 999, 37),
        )
        for rows, cols, steps in cases:
            with self.subTest(rows=rows, cols=cols, steps=steps):
                problem = ("hotspot", "--rows", rows, "--cols", cols, "--steps", steps, "--verify")
                options = ("--device", self.cuda[0], "--output", "-")
                self.assert_same_bytes(
                    self.succeed(*problem, *options),
                    self.succeed(*problem, *options, "--kernel", "step"),
                )

    def test_stops_for_snapshots(self) -> None:
        if not self.cuda:
            self.skipTest("there is no CUDA device")
        problem = ("hotspot", "--rows", 200, "--cols", 300, "--steps", 61, "--snapshot-every", 17)
        report = self.report(*problem, "--device", self.cuda[0], "--verify")
        self.assertEqual((report["kernel"], report["snapshots"]), ("pass", 3))
        self.assertLess(report["error"], 1e-3)


class Reader(SmallGrid):
    def test_files_as_people_save_them(self) -> None:
        expected = "".join(f"{cell}\t{value}\n" for cell, value in enumerate(TEMP))
        rows = [TEMP[first : first + COLS] for first in range(0, len(TEMP), COLS)]
        spellings = {
            "no last line end": "\n".join(TEMP),
            "Windows": "\ufeff" + "\r\n".join(TEMP) + "\r\n",
            "old Mac": "\r".join(TEMP),
            "blanks": "\n" + " \n\n\t".join(TEMP) + "\n\n",
            "titles": "3 x 4 grid\n\ntemperature (K)\n" + "\n".join(TEMP),
            "comments": "# start\n" + "  # K\n".join(TEMP),
            "spreadsheet column": "".join(f'"{value}";;\n' for value in TEMP),
            "exponents": "\n".join(f"{float(value):+E}" for value in TEMP),
            "its own output": expected,
            **{
                f"rows with {gap!r}": "\n".join(map(gap.join, rows))
                for gap in ("  ", ", ", ";", "\t")
            },
        }
        for name, text in spellings.items():
            with self.subTest(name):
                self.write("temp", text)
                self.assertEqual(
                    self.succeed(*SMALL, "--steps", 0, "--output", "-").decode(), expected
                )

    def test_bad_files(self) -> None:
        def with_line_5(text: str) -> str:
            return "\n".join([*TEMP[:4], text, *TEMP[5:]])

        cases: dict[str, str | bytes] = {
            "ends at line 0 after 0 numbers": "",
            "ends at line 11 after 11 numbers, and a 3 x 4 grid.* has 12": "\n".join(TEMP[1:]),
            "ends .*line 1, '32O.5', was taken for a title": "\n".join(["32O.5", *TEMP[1:]]),
            "line 13: too many numbers": "\n".join([*TEMP, "1"]),
            "line 5: '32O.5' is not a number": with_line_5("32O.5"),
            "line 5: 'nan' is not a finite": with_line_5("nan"),
            "line 5: '1e39' is not a finite": with_line_5("1e39"),
            "line 5: '1e999' is not a finite": with_line_5("1e999"),
            "line 5: expected one number or a row of 4": with_line_5("320 321"),
            "line 1: .*'0,5'.*with a point": "0,5\n" * 12,
            "line 2: expected the index 1": "0\t320\n2\t320\n",
            "line 1: this is binary data or UTF-16": "\n".join(TEMP).encode("utf-16"),
        }
        for message, content in cases.items():
            with self.subTest(message):
                self.write("temp", content)
                self.refuse(f"temp: {message}", *SMALL, "--output", "out", "--image", "map.png")

    def test_missing_file(self) -> None:
        (self.folder / "power").unlink()
        self.refuse("power: cannot open: No such file", *SMALL)
        self.refuse("--temp requires --power", "hotspot", "--temp", "temp")

    def test_overflow_is_an_error(self) -> None:
        self.write("temp", "3e38\n" * 12)
        self.refuse("overflowed float32", *SMALL, "--output", "out")

    def test_absurd_size(self) -> None:
        self.refuse("needs .* GiB of memory", "hotspot", "--rows", 10**6, "--cols", 10**6)
