"""ctrl-bench gemm."""

from harness import BenchTest, devices


class Results(BenchTest):
    def test_every_kind_verifies_in_both_types(self) -> None:
        for device in devices():
            kernels = ["best"] + ["generic"] * (not device.startswith(("fpga", "mock")))
            kernels += ["gpu"] * device.startswith("cuda") + ["openblas"] * (device == "cpu")
            for kernel in kernels:
                for name, allowed in (("float", 1e-5), ("double", 1e-13)):
                    with self.subTest(device, kernel=kernel, type=name):
                        problem = ("gemm", "--size", 101, "--steps", 2, "--type", name)
                        options = ("--kernel", kernel, "--device", device, "--verify")
                        self.assertLess(self.report(*problem, *options)["error"], allowed)

    def test_output_keeps_every_digit(self) -> None:
        for name in ("float", "double"):
            self.succeed("gemm", "--size", 3, "--type", name, "--output", name, "--policy", "sync")
        self.assertEqual(len(self.values("float")), 9)
        self.assertNotEqual(self.values("float"), self.values("double"))
        for single, double in zip(self.values("float"), self.values("double"), strict=True):
            self.assertAlmostEqual(single, double, delta=1e-7)


class Variants(BenchTest):
    def test_one_is_pinned_and_its_rate_predicted(self) -> None:
        problem = ("gemm", "--size", 33, "--device", self.some_device("fpga"), "--verify")
        report = self.report(*problem, "--simd", 4, "--cu", 2, "--clock", 200)
        self.assertAlmostEqual(report["predicted_gflops"], 2 * 16 * 4 * 2 * 0.2)
        self.refuse("pinned to SIMD-16_CU-7", *problem, "--simd", 16, "--cu", 7)

    def test_sweep_runs_every_binary(self) -> None:
        board = self.some_device("fpga")
        report = self.report("gemm", "--size", 33, "--device", board, "--sweep", "--verify")
        found = [(row["boards"], row["simd"], row["cu"]) for row in report["variants"]]
        self.assertEqual(found, [(1, 1, 1), (1, 1, 2), (1, 4, 1), (1, 4, 2)])

    def test_they_need_an_fpga(self) -> None:
        self.refuse("cpu is not one", "gemm", "--sweep")
        self.refuse("cpu is not one", "gemm", "--simd", 4, "--output", "c")
        self.refuse("takes no --simd or --output", "gemm", "--sweep", "--output", "c")
