"""ctrl-bench multitask."""

from harness import BenchTest, devices

SCHEDULES = ("first_come", "affinity", "priority")


class Mix(BenchTest):
    def test_it_verifies_on_every_device_and_only_a_board_reloads(self) -> None:
        for device in devices():
            with self.subTest(device):
                report = self.report("multitask", "--size", 20000, "--verify", "--device", device)
                reloads = [report[f"{schedule}_reloads"] for schedule in SCHEDULES]
                if device.startswith("fpga"):
                    self.assertGreaterEqual(min(reloads), 3)
                    self.assertGreaterEqual(reloads[0], 8)
                else:
                    self.assertEqual(reloads, [0, 0, 0])
