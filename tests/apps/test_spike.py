"""ctrl-bench spike."""

import random
import subprocess
from fractions import Fraction

from harness import TIMEOUT, BenchTest, build_tree, devices

Reading = tuple[int, float]


def readings(count: int) -> list[Reading]:
    dice = random.Random(5)
    keys = [0, 7, 90_000, 2**40]
    return [(dice.choice(keys), dice.randrange(1240, 1320) / 64) for _ in range(count)]


def spikes_of(tuples: list[Reading]) -> list[Reading]:
    seen: dict[int, list[Fraction]] = {}
    spikes = []
    for key, value in tuples:
        seen[key] = window = [*seen.get(key, [])[-15:], Fraction(value)]
        mean = sum(window) / len(window)
        if abs(window[-1] - mean) > mean / 40:
            spikes.append((key, value))
    return sorted(spikes, key=lambda spike: spike[0])


def parsed(output: bytes) -> list[Reading]:
    lines = [line.split() for line in output.splitlines()]
    return sorted(((int(key), float(value)) for key, value in lines), key=lambda spike: spike[0])


def lines_of(tuples: list[Reading], separator: str = " ", end: str = "\n") -> str:
    return "".join(f"{key}{separator}{value}{end}" for key, value in tuples)


class Spike(BenchTest):
    def test_a_file_gives_its_spikes_in_the_order_of_each_key(self) -> None:
        tuples = readings(2000)
        self.write("in", lines_of(tuples))
        for device in (name for name in devices() if name == "cpu" or name.endswith(":0")):
            with self.subTest(device):
                files = "--input", "in", "--output", "out"
                report = self.report(
                    "spike",
                    *files,
                    "--keys",
                    4,
                    "--replicas",
                    2,
                    "--batch",
                    700,
                    "--device",
                    device,
                )
                self.assertEqual(parsed(self.read("out")), spikes_of(tuples))
                self.assertEqual(report["tuples"], len(tuples))

    def test_a_file_may_be_saved_in_other_ways(self) -> None:
        tuples = readings(200)
        for text in (
            lines_of(tuples, ",", "\r\n"),
            lines_of(tuples, " ,\t", "\r").rstrip(),
            "\ufeffSensors, May\n\nkey;value\n" + lines_of(tuples, ";", ";\n\n").replace(".", ","),
            '"' + lines_of(tuples, '.0","', '" # checked\n"'),
        ):
            with self.subTest(text[:30]):
                output = self.succeed(
                    "spike", "--input", "-", "--output", "-", "--verify", feed=text.encode()
                )
                self.assertEqual(parsed(output), spikes_of(tuples))
        self.assertEqual(self.report("spike", "--input", self.write("empty", ""))["tuples"], 0)

    def test_a_malformed_line_is_named(self) -> None:
        for line in (
            "3",
            "3 x",
            "x y",
            "1.5 2",
            "-1 2",
            "3 4 5",
            "3,4,5",
            "3\t1,020",
            "3 nan",
            "3 1e99",
        ):
            with self.subTest(line):
                self.write("in", f"1 20\n\n{line}\n1 20\n")
                self.refuse("line 3: ", "spike", "--input", "in", "--output", "out")
        self.write("in", "1 20\n2 20\n3 20\n")
        self.refuse("line 3: .*--keys", "spike", "--input", "in", "--keys", 2)

    def test_a_slow_stream_is_not_held_back(self) -> None:
        process = self.start("spike", "--input", "-", "--output", "-")
        assert process.stdin and process.stdout
        process.stdin.write(b"5 20\n5 30\n")
        process.stdin.flush()
        self.assertEqual(process.stdout.readline(), b"5 30\n")

    def test_a_closed_output_ends_it(self) -> None:
        process = self.start("spike", "--tuples", 10**13, "--batch", 4096, "--output", "-")
        assert process.stdout and process.stderr
        process.stdout.close()
        self.assertIn(b"standard output", process.stderr.read())
        self.assertEqual(process.wait(TIMEOUT), 1)

    def test_a_sweep_has_a_row_for_each_combination(self) -> None:
        lists = "--batch", "999,30000", "--replicas", "1,3"
        report = self.report("spike", "--tuples", 100_000, *lists, "--generate", "--verify")
        rows = [(row["replicas"], row["batch"]) for row in report["sweep"]]
        self.assertEqual(rows, [(1, 999), (1, 30000), (3, 999), (3, 30000)])
        self.assertGreater(report["spikes"], 1000)
        self.refuse("--batch: '0'", "spike", "--batch", "5,0")
        self.refuse("cpu has no memory", "spike", "--tuples", 10, "--transfer", "ring")

    def test_an_fpga_runs_the_binary_built_from_the_written_source(self) -> None:
        device = self.some_device("fpga")
        self.succeed("spike", "--replicas", 2, "--fpga-source", "spike.cl")
        self.assertIn(
            b"CTRL_CHANNEL(CtrlMessage_readings, ctrl_link_readings_0_to_1", self.read("spike.cl")
        )
        build = [build_tree() / "bin" / "ctrl", "fpga", "build", "spike.cl", "--emulation"]
        subprocess.run(build, cwd=self.folder, check=True, capture_output=True, timeout=TIMEOUT)
        self.settings |= {"CTRL_FPGA_PATH": str(self.folder), "CTRL_FPGA_LOG": "1"}
        run = "spike", "--replicas", 2, "--tuples", 1000, "--verify", "--device", device
        process = self.start(*run)
        _, log = process.communicate(b"", TIMEOUT)
        self.assertEqual(process.returncode, 0, log)
        self.assertIn(b"spike_TASK_emu_Ctrl.aocx", log)
        self.assertNotIn(b"on demand", log)
