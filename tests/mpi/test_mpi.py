"""Distributed tiles under mpirun. Usage: test_mpi.py BUILD [unittest's arguments]"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
BENCH = BUILD / "bin/ctrl-bench"
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Shared memory alone starts soonest.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "CTRL_BACKEND_PATH": str(BUILD / "lib/ctrl-mock"),
}


def run(ranks, *command, **settings):
    """With no ranks, the program runs without mpirun."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks else []
    return subprocess.run(
        [*launcher, *map(str, command)],
        env=os.environ | SETTINGS | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


class MpiTest(unittest.TestCase):
    def output_of(self, ranks, *command, **settings):
        done = run(ranks, *command, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class Results(MpiTest):
    def check(self, ranks, start, devices, **settings):
        devices = os.environ.get("CTRL_TEST_DEVICES", devices).split(",")
        count = os.environ.get("CTRL_TEST_COUNT", "15")
        program = BUILD / "bin/ctrl-test-mpi-results"
        output = self.output_of(ranks, program, start, count, *devices, **settings)
        expected = [f"{name}: {count} programs agree on {ranks or 1} ranks" for name in devices]
        self.assertEqual(output.splitlines(), expected)

    def test_one_rank_without_mpirun(self):
        self.check(None, "library", "cpu")

    def test_two_ranks_with_device_addresses(self):
        self.check(2, "library", "cpu,mock", CTRL_MPI_DEVICE_ADDRESSES="1")

    def test_three_ranks_with_no_threads_in_mpi(self):
        self.check(3, "single", "cpu,mock:0")

    def test_four_ranks_of_the_programs_own_communicator(self):
        self.check(4, "multiple", "cpu,cpu=1+mock:0=1")

    def test_six_ranks(self):
        self.check(6, "library", "cpu")


class Traffic(MpiTest):
    def test_a_step_sends_its_halo_and_its_reduction_alone(self):
        example = BUILD / "bin/ctrl-example-halo_traffic"
        if not example.exists():
            self.skipTest("the examples were not built")
        slabs, pencils, _ = self.output_of(4, example, 12, CTRL_DEVICE="cpu").splitlines()
        self.assertIn(f"4 messages of {4 * (2 * 12 * 12 + 3)} bytes", slabs)
        self.assertIn(f"5 messages of {4 * (13 * 12 + 3)} bytes", pencils)
        self.assertIn(f"sum {12**3 - 11**3}", pencils)


class Cores(MpiTest):
    def masks(self, ranks, **settings):
        script = f"{BUILD / 'bin/ctrl-test-mpi-faults'} none; true"
        lines = self.output_of(ranks, "sh", "-c", script, **settings).splitlines()
        return [set(map(int, line.split()[1:])) for line in lines]

    def test_ranks_divide_the_cores_unless_the_user_binds_them(self):
        allowed = os.sched_getaffinity(0)
        if len(allowed) < 2:
            self.skipTest("there is one core")
        self.assertEqual(self.masks(1), [allowed])
        first, second = self.masks(2, OMPI_MCA_hwloc_base_binding_policy="none")
        self.assertEqual((first | second, first & second), (allowed, set()))
        [bound] = self.masks(1, OMPI_MCA_hwloc_base_binding_policy="hwthread")
        self.assertEqual(len(bound), 1)


class Devices(MpiTest):
    def test_ranks_are_dealt_the_devices_however_the_name_is_spelled(self):
        twins = {"POCL_DEVICES": "pthread pthread"}
        listed = json.loads(self.output_of(None, BUILD / "bin/ctrl", "devices", "--json", **twins))
        models = [one["model"] for one in listed if one["name"] in ("opencl:0", "opencl:1")]
        if len(models) < 2 or models[0] != models[1]:
            self.skipTest("there are not two OpenCL devices of one model")
        program = BUILD / "bin/ctrl-test-mpi-devices"
        output = self.output_of(2, program, "Auto", CTRL_DEVICE=" OpenCL", **twins)
        self.assertEqual(sorted(output.split()), ["0=opencl:0", "1=opencl:1"])


class Communicators(MpiTest):
    def traces(self, first, **settings):
        """Returns the output, and the slices of each trace that is left."""
        with tempfile.TemporaryDirectory() as folder:
            program = BUILD / "bin/ctrl-test-mpi-communicators"
            output = self.output_of(2, program, first, CTRL_TRACE=f"{folder}/run", **settings)
            events = {file.name: json.loads(file.read_text()) for file in Path(folder).iterdir()}
        return output, {name: [e for e in events[name] if e["ph"] == "X"] for name in events}

    def test_some_ranks_may_open_another_first(self):
        _, traces = self.traces("some")
        self.assertEqual(sorted(traces), ["run", "run.from1"])
        for slices in traces.values():
            self.assertIn("exchange", {event["name"] for event in slices})

    def test_a_decimal_comma_costs_the_trace_no_digit(self):
        locales = BUILD / "tests/readers/locales"
        if not (locales / "tr_TR/LC_NUMERIC").exists():
            self.skipTest("localedef could not make tr_TR")
        output, traces = self.traces("all", LOCPATH=str(locales), LC_ALL="tr_TR")
        self.assertEqual(output, "0,5\n")
        # With whole microseconds, each rank's times would all have one fraction.
        self.assertGreater(len({round(event["ts"] % 1, 2) for event in traces["run"]}), 4)


class Faults(MpiTest):
    def test_a_fault_of_one_rank_ends_the_job(self):
        expected = {
            "shape": r"ranks \d and \d disagree.*30 x 41 tile.*faults\.c",
            "skip": r"ranks \d and \d disagree",
            "return": r"ranks \d and \d disagree.*the end of the program",
            "topology": r"rank 2: .*faults\.c:\d+: Ctrl_Distribute: the topology 5 does not fit 3",
            "hit": r"rank 2: .*hit: the 30 x 40 tile is distributed",
            "kernel": r"rank 2: .*'refuse'.*the last row is refused",
            "exit": r"(?i)exit code",
            "leave": r"(?i)exit code",
        }
        for fault, message in expected.items():
            with self.subTest(fault):
                done = run(3, BUILD / "bin/ctrl-test-mpi-faults", fault)
                status = 3 if fault in ("exit", "leave") else 1
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertRegex(done.stderr, message)
                self.assertNotIn("cores", done.stdout)


@unittest.skipUnless(BENCH.exists(), "ctrl-bench was not built")
class Applications(MpiTest):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def check(self, ranks, line, **settings):
        command = [BENCH, *line.split(), "--device", "cpu", "--verify", "--json", "--output"]
        alone, spread = self.scratch / "alone", self.scratch / "spread"
        self.output_of(None, *command, alone)
        report = json.loads(self.output_of(ranks, *command, spread, **settings))
        self.assertEqual(report["ranks"], ranks)
        self.assertEqual(spread.read_text(), alone.read_text())

    def test_hotspot_with_snapshots_and_one_trace(self):
        trace = self.scratch / "trace.json"
        line = "hotspot --rows 37 --cols 53 --steps 9 --snapshot-every 4"
        self.check(3, line, CTRL_TRACE=str(trace))
        self.assertEqual(list(self.scratch.glob("trace*")), [trace])
        events = json.loads(trace.read_text())
        groups = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
        for name in ("hotspot_step", "exchange"):
            places = {groups[e["pid"]] for e in events if e["name"] == name}
            self.assertLessEqual({f"rank {rank} cpu" for rank in range(3)}, places)
        ids = [e["args"]["id"] for e in events if e["ph"] == "X" and "id" in e["args"]]
        self.assertEqual(len(ids), len(set(ids)))
        self.assertIn("rank 2 cpu", self.output_of(None, BUILD / "bin/ctrl", "trace", trace))

    def test_hotspot_with_more_ranks_than_rows(self):
        self.check(6, "hotspot --rows 4 --cols 29 --steps 7")

    def test_himeno(self):
        self.check(4, "himeno --size 11x9x21 --steps 3 --coefficients random")

    def test_gemm(self):
        self.check(2, "gemm --size 45 --steps 2 --kernel generic")

    def test_an_input_that_the_leading_rank_cannot_read(self):
        missing = self.scratch / "missing"
        done = run(2, BENCH, "hotspot", "--device", "cpu", "--temp", missing, "--power", missing)
        self.assertEqual(done.returncode, 1)
        self.assertIn(str(missing), done.stderr)


if __name__ == "__main__":
    unittest.main()
