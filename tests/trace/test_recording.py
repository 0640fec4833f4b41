"""What CTRL_TRACE writes. CTRL_TEST_DEVICES, a list with commas, chooses the devices."""

import json
import os
import subprocess
import unittest
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import pairwise, product
from pathlib import Path

from harness import BIN, TraceTest

PROGRAM = "ctrl-test-trace"
DEVICES = os.environ.get("CTRL_TEST_DEVICES", "cpu,mock:0,mock:1,mock:2,mock:3").split(",")
SANITIZED = bool(os.environ.get("CTRL_TEST_SANITIZED"))
POLICIES = ("sync", "async")


def line_of(comment):
    lines = Path(__file__).with_name("programs.c").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def nanoseconds(time):
    return round(time * 1000)


class Trace:
    def __init__(self, path):
        self.events = json.loads(path.read_text(encoding="utf-8"))
        self.slices = [e for e in self.events if e["ph"] == "X"]
        for event in self.slices:
            event["begin"] = nanoseconds(event["ts"])
            event["end"] = event["begin"] + nanoseconds(event["dur"])
        self.requests = {e["args"]["id"]: e for e in self.slices if "id" in e["args"]}
        groups = {e["pid"]: e["args"]["name"] for e in self.events if e["name"] == "process_name"}
        self.tracks = {
            e["tid"]: (groups[e["pid"]], e["args"]["name"])
            for e in self.events
            if e["name"] == "thread_name"
        }

    def named(self, name):
        return [self.requests[i] for i in sorted(self.requests) if self.requests[i]["name"] == name]

    def edges(self):
        return {(a, b) for b, e in self.requests.items() for a in e["args"].get("after", [])}

    def ancestors(self, request):
        direct = request["args"].get("after", [])
        return set(direct).union(*(self.ancestors(self.requests[i]) for i in direct))


class Recording(TraceTest):
    def record(self, *arguments, **options):
        self.result = self.call(PROGRAM, *arguments, **options)
        return self.load(self.file)

    def load(self, path):
        """Also checks the rules that viewers rely on."""
        trace = Trace(path)
        self.assertEqual(trace.events[-1]["name"], "libctrl_end")
        tracks = defaultdict(list)
        for event in sorted(trace.slices, key=lambda e: e["begin"]):
            self.assertIn(event["tid"], trace.tracks)
            tracks[event["pid"], event["tid"]].append(event)
        for slices in tracks.values():
            for first, second in pairwise(slices):
                self.assertLess(first["end"], second["begin"])
        for request in trace.requests.values():
            self.assertLessEqual(nanoseconds(request["args"]["issued"]), request["begin"])
        for a, b in trace.edges():
            self.assertLessEqual(trace.requests[a]["end"], trace.requests[b]["begin"])

        arrows = defaultdict(dict)
        for event in trace.events:
            if event["ph"] in "sf":
                slices, time = tracks[event["pid"], event["tid"]], nanoseconds(event["ts"])
                owner = slices[bisect_right(slices, time, key=lambda e: e["begin"]) - 1]
                self.assertTrue(owner["begin"] < time < owner["end"])
                arrows[event["id"]][event["ph"], event.get("bp")] = owner["args"]["id"]
        self.assertEqual({(a["s", None], a["f", "e"]) for a in arrows.values()}, trace.edges())
        return trace

    def check_chain(self, device, policy, count):
        trace = self.record("chain", device, policy, count)
        self.assertEqual(self.result.stdout, "21\n")
        self.assertEqual(trace.events[-1]["args"]["unfinished"], 0)
        adds = trace.named("add")
        tasks = [*trace.named("fill"), *adds, *trace.named("show")]
        self.assertEqual([e["cat"] for e in tasks], ["host task", *3 * ["kernel"], "host task"])
        for first, second in pairwise(tasks):
            self.assertIn(first["args"]["id"], trace.ancestors(second))
        for add in adds:
            self.assertTrue(add["args"]["source"].endswith(f"programs.c:{line_of('the launch')}"))
            self.assertEqual(add["args"]["threads"], count)
            self.assertEqual(trace.tracks[add["args"]["by"]], ("program", "main thread"))
            group, lane = trace.tracks[add["tid"]]
            if device != "cpu":
                self.assertEqual((group, lane.split()[0]), (device, "compute"))
            on_device_clock = device.startswith(("cuda", "opencl"))
            self.assertEqual(add["args"].get("clock") == "device", on_device_clock)
        for kind in ("upload", "download"):
            copies = [(trace.tracks[e["tid"]], e["args"]["bytes"]) for e in trace.named(kind)]
            expected = [] if device in ("cpu", "mock:3") else [((device, kind), 4 * count)]
            if copies or not device.startswith("opencl"):  # which may share the host's memory
                self.assertEqual(copies, expected)

    def test_a_chain_has_its_requests_lanes_and_edges(self):
        # The larger size is staged in several pieces.
        for device, policy, count in product(DEVICES, POLICIES, (100, 3_000_000)):
            with self.subTest(device=device, policy=policy, count=count):
                self.check_chain(device, policy, count)

    def test_opencl_gives_its_own_times(self):
        probe = [BIN / PROGRAM, "many", "opencl:0", "sync"]
        if SANITIZED or subprocess.run(probe, capture_output=True, **self.options()).returncode:
            self.skipTest("no OpenCL device, or a sanitizer that its driver would upset")
        self.check_chain("opencl:0", "async", 100_000)

    def test_edges_from_requests_that_had_ended_are_kept(self):
        for policy in POLICIES:
            trace = self.record("fan", "cpu", policy, 50)
            first, second = (e["args"]["id"] for e in trace.named("fill"))
            show = trace.named("show")[0]["args"]["id"]
            for add in (e["args"]["id"] for e in trace.named("add")):
                self.assertLessEqual({(first, add), (add, second), (add, show)}, trace.edges())

    def test_of_many_predecessors_those_that_ended_last_are_kept(self):
        trace = self.record("fan", "cpu", "sync", 2000)
        latest = {e["args"]["id"] for e in trace.named("add")[-64:]}
        self.assertEqual(set(trace.named("fill")[1]["args"]["after"]), latest)
        writer = trace.named("fill")[0]["args"]["id"]
        self.assertTrue(all(writer in e["args"]["after"] for e in trace.named("add")))

    def test_each_issuing_thread_has_a_track(self):
        for device in DEVICES:
            trace = self.record("threads", device, "async", 500)
            issuers = Counter(trace.tracks[e["args"]["by"]][1] for e in trace.named("add"))
            self.assertEqual(issuers, {"thread 1": 500, "thread 2": 500, "thread 3": 500})

    def test_workers_that_help_with_a_launch_are_shown(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("one core")
        trace = self.record("spread", "cpu", "async", 20_000)
        helped = [e for e in trace.slices if e["cat"] == "help" and e["name"] == "churn"]
        self.assertTrue(helped)
        for event in helped:
            self.assertEqual(trace.requests[event["args"]["part_of"]]["name"], "churn")

    def test_launches_that_are_overtaken_sliced_or_blocked(self):
        for device in ("cpu", "mock:1"):
            with self.subTest(device):
                trace = self.record("overtakes", device, "async", 20_000, CTRL_BLOCKING_CACHE="1K")
                long, *urgent = trace.named("churn")
                self.assertEqual([e["args"].get("priority") for e in urgent], [None] * 5)
                self.assertEqual([e["args"]["priority"] for e in trace.named("add")], [-1] * 10)
                parts = [e for e in trace.slices if e["args"].get("part_of") == long["args"]["id"]]
                if device != "cpu":
                    earlier = sum(e["end"] - e["begin"] for e in parts)
                    self.assertEqual(nanoseconds(long["args"]["earlier"]), earlier)

    def test_a_wait_names_its_line_and_what_it_waited_for(self):
        trace = self.record("waits", "cpu", "async")
        (wait,) = (e for e in trace.slices if e["cat"] == "wait")
        (nap,) = trace.named("nap")
        self.assertTrue(wait["args"]["source"].endswith(f":{line_of('the wait')}"))
        self.assertEqual(wait["args"]["after"], [nap["args"]["id"]])
        self.assertGreaterEqual(wait["end"], nap["end"])
        self.assertGreaterEqual(nap["dur"], 200_000)

    def test_the_file_is_whole_after_a_fatal_error(self):
        trace = self.record("fails", "mock:0", "async", 100, status=1)
        self.assertEqual(len(trace.named("add")), 100)
        self.assertIn('no "disk"\\x0a\\xff', trace.named("refuse")[0]["args"]["error"])

    def test_the_file_is_whole_after_a_device_is_lost(self):
        trace = self.record("loses_device", "mock:0", "async", status=1)
        self.assertIn("lost", trace.named("mock_lose_device")[0]["args"]["error"])

    def test_work_in_an_exit_handler_is_recorded(self):
        self.assertEqual(len(self.record("late", "mock:0", "async", 10).named("add")), 10)

    def test_a_forked_child_leaves_the_file_alone(self):
        if SANITIZED:
            self.skipTest("a sanitizer reports the parent's threads in the child")
        self.assertEqual(len(self.record("forks", "cpu", "async", 10).named("add")), 20)

    def test_any_bytes_stay_text(self):
        source = self.record("odd_name", "cpu", "async").named("show")[0]["args"]["source"]
        self.assertEqual(source, r'a"b\c<&>\x09\xffé\xed\xa0\x80\xe2\x82.c:5')

    def test_an_older_file_is_replaced(self):
        self.file.write_text(100_000 * "x")
        self.assertEqual(len(self.record("many", "cpu", "sync").named("add")), 1)

    def test_an_empty_setting_writes_nothing(self):
        self.call(PROGRAM, "chain", "cpu", "async", CTRL_TRACE="")
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_an_unwritable_path_is_an_error_at_start_up(self):
        causes = {"absent/run.json": "No such file", ".": "directory", "/dev/full": "No space"}
        for path, cause in causes.items():
            result = self.call(PROGRAM, "chain", "cpu", "sync", status=1, CTRL_TRACE=path)
            self.assertRegex(result.stderr, f"Ctrl_Open.*'{path}'.*CTRL_TRACE.*{cause}")
            self.assertEqual(result.stdout, "")

    def start(self, *arguments, **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([BIN / PROGRAM, *arguments], **pipes, **self.options(**settings))

    def test_two_processes_do_not_share_a_file(self):
        with self.start("holds_on", "cpu", "sync") as first:
            first.stdout.readline()
            self.assertIn("%p", self.call(PROGRAM, "many", "cpu", "sync", status=1).stderr)
        self.load(self.file)
        with self.start("many", "cpu", "sync", CTRL_TRACE="run-%p.json") as second:
            second.wait()
        self.load(self.scratch / f"run-{second.pid}.json")

    def test_a_closed_pipe_ends_the_trace_and_not_the_program(self):
        os.mkfifo(self.file)
        with self.start("many", "cpu", "async", "400000") as process:
            with self.file.open("rb") as pipe:
                pipe.read(10)
            self.assertRegex(process.stderr.read(), "tracing stops.*Broken pipe")
        self.assertEqual(process.returncode, 0)

    def test_a_long_run_loses_nothing_and_needs_bounded_memory(self):
        if SANITIZED:
            self.skipTest("a sanitizer keeps freed memory")
        os.mkfifo(self.file)
        with self.start("many", "cpu", "async", "2000000") as process:
            with self.file.open("rb") as pipe:
                self.assertEqual(sum(line.startswith(b'{"ph":"f"') for line in pipe), 1_999_999)
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss << 10, 150 << 20)


if __name__ == "__main__":
    unittest.main()
