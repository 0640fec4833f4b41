"""ctrl-bench matpow."""

import math

from harness import BenchTest, configurations


def model_norms(n: int, steps: int) -> list[float]:
    a = [
        [
            math.sqrt((2 if i else 1) / n) * math.cos(math.pi * (2 * j + 1) * i / (2 * n))
            for j in range(n)
        ]
        for i in range(n)
    ]
    power, norms = a, []
    for _ in range(steps):
        power = [[sum(row[k] * a[k][j] for k in range(n)) for j in range(n)] for row in power]
        elements = [element for row in power for element in row]
        low, high = min(elements), max(elements)
        norms.append(math.hypot(*((element - low) / high for element in elements)))
    return norms


class Results(BenchTest):
    def test_verifies_at_640_and_1001(self) -> None:
        for size, steps in ((640, 3), (1001, 2)):
            for options in configurations():
                with self.subTest(options, size=size):
                    report = self.report(
                        "matpow", "--size", size, "--steps", steps, "--verify", *options
                    )
                    self.assertEqual(len(report["norms"]), steps)
                    self.assertLessEqual(report["error"], 3e-5)

    def test_every_kind_gives_the_norms_of_the_formula(self) -> None:
        expected = model_norms(37, 30)
        for options in configurations():
            runs_gpu_kind = options[1].startswith(("cuda", "opencl"))
            for kernel in ["best", "generic"] + ["gpu"] * runs_gpu_kind:
                with self.subTest(options, kernel=kernel):
                    problem = ("matpow", "--size", 37, "--steps", 30, "--kernel", kernel)
                    norms = self.report(*problem, "--verify", *options)["norms"]
                    for found, right in zip(norms, expected, strict=True):
                        self.assertAlmostEqual(found / right, 1, delta=1e-4)

    def test_gpu_kinds_verify_at_1001(self) -> None:
        gpus = [options for options in configurations() if options[1].startswith("cuda")]
        if not gpus:
            self.skipTest("there is no GPU")
        for options in gpus:
            for kernel in ("gpu", "generic"):
                with self.subTest(options, kernel=kernel):
                    problem = ("matpow", "--size", 1001, "--steps", 3, "--kernel", kernel)
                    self.assertLessEqual(self.report(*problem, "--verify", *options)["error"], 3e-5)

    def test_gpu_kind_is_refused_on_the_cpu(self) -> None:
        self.refuse("matmul_gpu", "matpow", "--size", 8, "--kernel", "gpu", "--device", "cpu")
