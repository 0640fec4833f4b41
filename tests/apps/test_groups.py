"""The applications on groups of devices. Weights make sure that the launches are cut."""

from harness import TIMEOUT, BenchTest, devices

HOTSPOT = ("hotspot", "--rows", 211, "--cols", 131, "--steps", 12, "--snapshot-every", 3)
GEMM = ("gemm", "--size", 151, "--steps", 3)
OTHERS = [
    ("himeno", "--size", "23x19x41", "--coefficients", "random", "--steps", 4),
    ("matpow", "--size", 101, "--steps", 3),
    ("sobel", "--width", 301, "--height", 203, "--frames", 3),
    ("fir", "--size", 100_003, "--steps", 3),
    ("pagerank", "--size", 503, "--steps", 4),
]


class Groups(BenchTest):
    def test_the_cpu_with_a_device_of_each_backend(self) -> None:
        partners = [name for name in devices() if name.endswith(":0")]
        if not partners:
            self.skipTest("there is no device but the CPU")
        for partner in partners:
            runs = [(problem, f"cpu=2+{partner}=3") for problem in (HOTSPOT, GEMM, *OTHERS)]
            runs += [(problem, f"cpu+{partner}") for problem in (HOTSPOT, GEMM)]
            for problem, group in runs:
                with self.subTest(problem, group=group):
                    report = self.report(*problem, "--device", group, "--verify")
                    self.assertEqual(report["device"], group)

    def test_a_member_with_too_little_memory(self) -> None:
        group = f"cpu=1+{self.some_device('mock')}=3"
        self.settings["CTRL_MEMORY_LIMIT"] = "192K"
        for problem in (HOTSPOT, GEMM, *OTHERS):
            with self.subTest(problem):
                self.succeed(*problem, "--device", group, "--verify")

    def test_four_emulated_boards(self) -> None:
        self.some_device("fpga")
        self.settings |= {"CL_CONFIG_CPU_EMULATE_DEVICES": "4", "CTRL_FPGA_LOG": "1"}
        boards = [f"fpga:{index}" for index in range(4)]
        for problem in (HOTSPOT, GEMM):
            with self.subTest(problem):
                group = "+".join(f"{board}=1" for board in boards)
                process = self.start(*problem, "--device", group, "--verify")
                log = process.communicate(b"", TIMEOUT)[1].decode()
                self.assertEqual(process.returncode, 0, log)
                self.assertEqual(log.count(f"loads {problem[0]}"), len(boards))

        del self.settings["CTRL_FPGA_LOG"]
        sweep = self.report(*GEMM, "--device", "+".join(boards), "--sweep", "--verify")
        rates = {
            (row["boards"], row["simd"], row["cu"]): row["predicted_gflops"]
            for row in sweep["variants"]
        }
        self.assertEqual(len(rates), 16)
        self.assertAlmostEqual(rates[4, 4, 2], 32 * rates[1, 1, 1])
