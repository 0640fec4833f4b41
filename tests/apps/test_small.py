"""ctrl-bench vecmul, fir, pagerank and matmul."""

from harness import BenchTest, devices

SIZES = {"vecmul": 10007, "fir": 10007, "pagerank": 211, "matmul": 67}


class Results(BenchTest):
    def test_each_verifies_on_every_device(self) -> None:
        for name, size in SIZES.items():
            for device in devices():
                with self.subTest(name, device=device):
                    problem = (name, "--size", size, "--steps", 3)
                    report = self.report(*problem, "--verify", "--device", device)
                    self.assertLess(report["error"], 1e-6)

    def test_sizes_below_a_kernels_reach(self) -> None:
        for name in SIZES:
            for size in (1, 3):
                with self.subTest(name, size=size):
                    self.succeed(name, "--size", size, "--verify", "--policy", "sync")

    def test_ranks_add_up_to_one_and_settle(self) -> None:
        for steps in (1, 60, 61):
            self.succeed("pagerank", "--size", 100, "--steps", steps, "--output", steps)
            self.assertAlmostEqual(sum(self.values(str(steps))), 1, delta=1e-5)
        first, late, later = (self.values(name)[0] for name in ("1", "60", "61"))
        self.assertAlmostEqual(late, later, delta=1e-6)
        self.assertGreater(abs(first - late), 1e-3)
