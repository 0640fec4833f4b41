"""ctrl-bench himeno."""

import itertools

from harness import BenchTest, devices


class Results(BenchTest):
    def test_verifies_with_random_coefficients(self) -> None:
        # An FPGA takes two steps in a pass, and sweeps this grid in several columns each way.
        problem = ("himeno", "--size", "7x67x131", "--coefficients", "random", "--steps", 3)
        for device in devices():
            with self.subTest(device):
                report = self.report(*problem, "--verify", "--device", device)
                self.assertEqual(report["kernel"], "pass" if device.startswith("fpga") else "step")
                self.assertLess(report["error"], 1e-6)
                self.assertAlmostEqual(
                    report["share_of_bound"], report["gflops"] / report["bound_gflops"]
                )

    def test_both_fpga_pipelines_verify_around_the_sizes_of_their_columns(self) -> None:
        board = self.some_device("fpga")
        for size, kernel in itertools.product(("3x3x3", "4x29x61", "3x31x63"), ("best", "step")):
            with self.subTest(size, kernel=kernel):
                problem = ("himeno", "--size", size, "--coefficients", "random", "--steps", 2)
                self.succeed(*problem, "--kernel", kernel, "--verify", "--device", board)

    def test_first_standard_step_follows_the_formula(self) -> None:
        # The second difference of i * i / 16 is 1 / 8, so every residual is a sixth of that.
        report = self.report("himeno", "--size", "5x4x6", "--steps", 1, "--output", "p")
        self.assertAlmostEqual(report["gosa"] / (3 * 2 * 4), (1 / 48) ** 2, delta=1e-8)
        points = itertools.product(range(5), range(4), range(6))
        for (i, j, k), found in zip(points, self.values("p"), strict=True):
            inside = 0 < i < 4 and 0 < j < 3 and 0 < k < 5
            self.assertAlmostEqual(found, i * i / 16 + inside * 0.8 / 48, delta=1e-6)

    def test_named_size(self) -> None:
        report = self.report("himeno", "--size", "s", "--steps", 3, "--policy", "sync", "--verify")
        self.assertEqual(report["size"], "64x64x128")

    def test_wrong_sizes(self) -> None:
        for size in ("XL", "64", "8x8", "8x8x", "8x8x8x8", "2x8x8", "8x-8x8", "8x8x" + "9" * 30):
            self.refuse("is not S, M, L, or three extents", "himeno", "--size", size)
        self.refuse("needs .* GiB", "himeno", "--size", "99999x99999x99999", "--output", "p")
