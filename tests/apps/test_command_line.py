"""What all the subcommands share."""

import contextlib
import os
import pty
import select

from harness import TIMEOUT, BenchTest, devices

SMALL = {
    "hotspot": ("--rows", 8, "--cols", 8),
    "himeno": ("--size", "8x8x8"),
    **dict.fromkeys(("matpow", "gemm", "vecmul", "fir", "pagerank", "matmul"), ("--size", 8)),
    "sobel": ("--width", 8, "--height", 8),
}


class CommandLine(BenchTest):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.succeed("--version").decode(), r"^ctrl-bench \d+\.\d+\.\d+\n$")
        listing = self.succeed("--help").decode()
        for name in SMALL:
            self.assertIn(name, listing)
            self.assertIn("--verify", self.succeed(name, "--help").decode())

    def test_report_names_the_device_and_the_time(self) -> None:
        for name, size in SMALL.items():
            with self.subTest(name):
                report = self.report(name, *size, "--device", devices()[-1])
                self.assertEqual(report["device"], devices()[-1])
                self.assertGreater(report["seconds"], 0)
                self.assertFalse(report["verified"])

    def test_usage_errors(self) -> None:
        self.refuse("name a subcommand first: .*hotspot")
        self.refuse("hotpot", "hotpot")
        self.refuse("--colour", "sobel", "--colour")
        self.refuse("--policy.*eager", "matpow", "--policy", "eager")
        self.refuse("--output.*empty", "sobel", "--output", "")
        for value in ("1", "-3", "2.5", "64x", "9" * 30):
            self.refuse(
                f"--size: '{value}' is not a whole number from 2 to", "matpow", "--size", value
            )

    def test_leading_zero_is_not_octal(self) -> None:
        self.assertEqual(self.report("matpow", "--size", "010")["size"], 10)

    def test_absent_device(self) -> None:
        self.refuse("(?s)cuda:99.*cpu", "hotspot", "--device", "cuda:99", "--output", "out")

    def test_long_work_shows_progress_on_a_terminal(self) -> None:
        endless = {
            "hotspot": ("--steps", 10**9),
            "matpow": ("--steps", 10**6),
            "pagerank": ("--steps", 10**9, "--size", 256),
            "sobel": ("--frames", 10**9),
        }
        for name, arguments in endless.items():
            with self.subTest(name), contextlib.ExitStack() as stack:
                screen, terminal = pty.openpty()
                stack.callback(os.close, screen)
                stack.callback(os.close, terminal)
                process = self.start(name, *arguments, stderr=terminal)
                stack.callback(process.kill)
                self.assertTrue(select.select([screen], [], [], TIMEOUT)[0])
                self.assertRegex(os.read(screen, 100).decode(), rf"^\r\w+ \d+ of {arguments[1]}")
