"""ctrl trace, on traces whose figures can be worked out on paper. Times are in microseconds."""

import json
import unittest
from xml.etree import ElementTree

from harness import TraceTest

MAIN, HOST, UP, DOWN, COMPUTE, COMPUTE_TOO = range(1001, 1007)
TRACKS = {
    MAIN: (1, "program", "main thread"),
    HOST: (2, "cpu", "host tasks 0"),
    UP: (3, "gpu:0", "upload"),
    DOWN: (3, "gpu:0", "download"),
    COMPUTE: (3, "gpu:0", "compute 0"),
    COMPUTE_TOO: (3, "gpu:0", "compute 1"),
}


def metadata(name, arguments, pid=1, tid=0):
    return {"ph": "M", "pid": pid, "tid": tid, "name": name, "args": arguments}


def span(track, category, name, begin, end, **arguments):
    times = {"ts": begin, "dur": end - begin}
    arguments = {"source": "a.c:1", **arguments}
    return {"ph": "X", "tid": track, **times, "cat": category, "name": name, "args": arguments}


def request(number, *what, issued=0, **arguments):
    return span(*what, id=number, issued=issued, by=MAIN, **arguments)


def trace_of(slices, tracks=TRACKS):
    events = [metadata("libctrl_begin", {"version": 1})]
    for tid, (pid, group, name) in tracks.items():
        events.append(metadata("process_name", {"name": group}, pid))
        events.append(metadata("thread_name", {"name": name}, pid, tid))
    return [*events, *slices, metadata("libctrl_end", {})]


PIPELINE = trace_of(
    [
        request(1, UP, "upload", "upload", 10, 110, bytes=1000),
        request(2, COMPUTE, "kernel", "blur", 120, 320, after=[1]),
        request(3, UP, "upload", "upload", 110, 410, bytes=3000),
        request(4, COMPUTE_TOO, "kernel", "sum", 300, 350),
        request(5, COMPUTE, "kernel", "blur", 430, 530, after=[2, 3]),
        request(6, DOWN, "download", "download", 530, 600, bytes=700, after=[5]),
        span(MAIN, "wait", "wait", 20, 605, after=[6], source="a.c:9"),
        request(7, HOST, "host task", "save", 900, 1000, issued=895, after=[6]),
    ]
)


class Report(TraceTest):
    def save(self, events):
        self.file.write_text("[" + ",\n".join(map(json.dumps, events)) + "]\n")

    def ctrl(self, *arguments, status=0):
        return self.call("ctrl", "trace", self.file, *arguments, status=status)

    def report(self, events=None, *options):
        if events:
            self.save(events)
        return json.loads(self.ctrl("--json", *options).stdout)

    def rows(self, table, *options):
        return [tuple(row.values()) for row in self.report(PIPELINE, *options)[table]]

    def draw(self, events, *options):
        self.save(events)
        self.ctrl("--svg", "run.svg", *options)
        return ElementTree.parse(self.scratch / "run.svg").getroot()

    def refusal(self, *options):
        result = self.ctrl(*options, status=1)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_summary(self):
        expected = {"from_us": 0, "to_us": 1000, "requests": 7, "work_us": 920}
        expected |= {"overlapped_us": 230, "idle_us": 10 + 20 + 300}
        expected |= {"longest_chain_us": 300 + 100 + 70 + 100, "parallelism": 920 / 570}
        self.assertEqual(self.report(PIPELINE)["summary"], expected)

    def test_time_for_each_task(self):
        expected = [
            ("blur", "gpu:0", 2, 300, 150, 100, 200, "a.c:1"),
            ("save", "host", 1, 100, 100, 100, 100, "a.c:1"),
            ("sum", "gpu:0", 1, 50, 50, 50, 50, "a.c:1"),
        ]
        self.assertEqual(self.rows("tasks"), expected)

    def test_priorities_efficiency_and_reloads(self):
        self.assertEqual(self.rows("priorities"), [])
        self.assertEqual(self.rows("devices"), [("gpu:0", 410, 330 / 410, 0, 0)])
        report = self.report(
            trace_of(
                [
                    span(COMPUTE, "help", "blur", 10, 110, part_of=1),
                    span(UP, "load", "load", 120, 150),
                    request(2, COMPUTE_TOO, "kernel", "sum", 120, 200, issued=100, priority=5),
                    request(1, COMPUTE, "kernel", "blur", 210, 410, waited=10, earlier=100),
                ]
            )
        )
        rows = {
            key: [tuple(row.values()) for row in report[key]] for key in ("priorities", "devices")
        }
        expected = [(5, "gpu:0", 1, 20, 20, 80, 100), (0, "gpu:0", 1, 10, 10, 300, 410)]
        self.assertEqual(rows["priorities"], expected)
        self.assertEqual(rows["devices"], [("gpu:0", 400, (380 - 30) / 400, 1, 30)])

    def test_bytes_moved(self):
        expected = [("gpu:0", "upload", 2, 4000, 400, 1e7), ("gpu:0", "download", 1, 700, 70, 1e7)]
        self.assertEqual(self.rows("transfers"), expected)

    def test_overlap_counts_concurrent_kernels_once(self):
        expected = [
            ("gpu:0 downloads", 70, 0, 0),
            ("gpu:0 kernels", 330, 230, 230 / 330),
            ("gpu:0 uploads", 400, 230, 230 / 400),
            ("host tasks", 100, 0, 0),
        ]
        self.assertEqual(self.rows("overlap"), expected)

    def test_queue_waits(self):
        lanes = self.rows("lanes")
        self.assertIn(("gpu:0 upload", 2, 400, 0.4, 60, 110, "host"), lanes)
        self.assertIn(("gpu:0 compute 0", 2, 300, 0.3, 15, 20, "host"), lanes)

    def test_idle_gaps_and_their_causes(self):
        expected = [("gpu:0", 350, 80, "blur", "upload on gpu:0", "a.c:1")]
        self.assertEqual(self.rows("gaps"), expected)

    def test_waits(self):
        self.assertEqual(self.rows("waits"), [("wait", 1, 585, 585, "a.c:9")])

    def test_critical_path_follows_lanes_dependencies_and_the_program(self):
        path = {row[0]: row[3] for row in self.rows("critical_path")}
        expected = {"upload": 400, "blur": 100, "download": 70, "save": 100}
        self.assertEqual(path, {**expected, "(program)": 290, "(latency)": 10 + 20 + 5 + 5})

    def test_a_window_cuts_every_figure(self):
        window = ("--from", "0.26 MS", "--to", "480us")
        self.assertEqual(self.rows("transfers", *window), [("gpu:0", "upload", 1, 1500, 150, 1e7)])
        path = {row[0]: row[3] for row in self.rows("critical_path", *window)}
        self.assertEqual(path, {"upload": 150, "(latency)": 20, "blur": 50})

    def test_bad_windows(self):
        self.save(PIPELINE)
        for time in ("5", "-1ms", "nans", "1e30s", "ms", "2 hours"):
            self.assertRegex(self.refusal(f"--from={time}"), "--from.*unit")
        self.assertIn("later", self.refusal("--from", "2ms", "--to", "1ms"))
        self.assertIn("from 0 to 1.00 ms", self.refusal("--from", "2s"))

    def test_text(self):
        self.save(PIPELINE)
        self.assertRegex(self.ctrl().stdout, r"\n  blur +gpu:0 +2 +300 µs +150 µs ")

    def test_a_trace_that_another_tool_has_saved(self):
        expected = self.report(PIPELINE)
        text = json.dumps({"other": [{}], "traceEvents": PIPELINE}, indent=2, sort_keys=True)
        self.file.write_text(text, encoding="utf-8-sig", newline="\r\n")
        self.assertEqual(self.report(), expected)
        self.assertEqual(self.report(json.loads(json.dumps(PIPELINE), parse_int=float)), expected)

    def test_the_trace_of_a_killed_program(self):
        self.file.write_text(json.dumps(PIPELINE[:-1])[:-1])
        report = self.report()
        self.assertEqual(report["summary"]["requests"], 7)
        self.assertIn("killed", report["notes"][0])

    def test_a_trace_with_no_request(self):
        self.assertEqual(self.report(trace_of([]))["summary"]["requests"], 0)
        self.draw(trace_of([]))

    def test_a_cycle_is_no_hang(self):
        cycle = [request(i, UP, "kernel", "k", 5, 5, after=[0, 1]) for i in (0, 1)]
        events = trace_of([*cycle, request(2, UP, "kernel", "k", 5, 9, after=[1, 2, 77])])
        self.assertEqual(self.report(events)["summary"]["longest_chain_us"], 4)

    def test_foreign_and_damaged_files(self):
        whole = json.dumps(PIPELINE)
        cases = {
            "": "is empty",
            "\x7fELF\0": "not a trace",
            '{"a": 1}': "not a trace",
            100_000 * "[": "not a trace",
            json.dumps(PIPELINE[1:]): "not a trace",
            whole[:-20]: "cut short at byte",
            whole + whole: "not JSON at byte",
            whole.replace('"version": 1', '"version": 9'): "version 9",
            whole.replace('"dur": 50', '"dur": -50'): "'dur' of event 17",
            whole.replace('"ts": 300', '"ts": 1e300'): "'ts' of event 17",
            whole.replace('"ts": 300', '"ts": "x"'): "event 17 has no number 'ts'",
            whole.replace('"cat": "wait"', '"cat": "x"'): "unknown category",
            json.dumps(trace_of([span(7, "wait", "wait", 0, 1)])): "track 7",
        }
        for text, message in cases.items():
            self.file.write_text(text)
            self.assertRegex(self.refusal(), f"run.json .*{message}")
        self.file.unlink()
        self.assertIn("No such file", self.refusal())
        self.file.mkdir()
        self.assertIn("Is a directory", self.refusal())

    def test_no_command_replaces_the_trace(self):
        expected = self.report(PIPELINE)
        self.assertIn("trace itself", self.refusal("--svg", "./run.json"))
        self.assertIn("cannot write absent/a.svg", self.refusal("--svg", "absent/a.svg"))
        self.call("ctrl", "devices")
        self.assertEqual(self.report(), expected)

    def test_bars_are_to_scale(self):
        bars = [e for e in self.draw(PIPELINE).iterfind(".//{*}rect") if len(e)]
        upload, save = (
            next(bar for bar in bars if bar[0].text.startswith(title))
            for title in ("upload, 300 µs", "save, 100 µs")
        )
        distance = float(save.get("x")) - float(upload.get("x"))
        self.assertAlmostEqual(float(upload.get("width")) / distance, 300 / 790, places=2)

    def test_names_stay_text(self):
        name = '<b a="1">&é\x1b[0m\uffff'
        events = trace_of([request(1, UP, "kernel", name, 0, 9, source="]]></title>")])
        shown = r'<b a="1">&é\x1b[0m\xef\xbf\xbf'
        self.assertIn(shown, [e.text for e in self.draw(events).iterfind(".//{*}text")])
        self.assertIn(shown, self.ctrl().stdout)

    def test_each_category_has_its_own_paint(self):
        paints = {"wait": "wait", "compile": "compile, load", "load": "compile, load"}
        paints |= {"zero": "zero, free", "free": "zero, free", "help": "other work"}
        for category, label in paints.items():
            with self.subTest(category):
                picture = self.draw(trace_of([request(1, MAIN, category, "it", 0, 100)]))
                texts = {e.text for e in picture.iterfind(".//{*}text")}
                self.assertEqual(texts & set(paints.values()), {label})

    def test_the_picture_of_a_long_trace_is_small(self):
        tracks = TRACKS | {2000 + i: (2, "cpu", f"worker {i}") for i in range(100)}
        slices = [
            request(i, 2000 + i % 100, "kernel", f"k{i % 13}", i, i + 60, after=[max(i - 61, 0)])
            for i in range(1, 100_000)
        ]
        picture = self.draw(trace_of(slices, tracks))
        self.assertIn("83 more", [e.text for e in picture.iterfind(".//{*}text")])
        self.assertLess((self.scratch / "run.svg").stat().st_size, 500_000)

    def test_a_real_trace(self):
        self.call("ctrl-test-trace", "chain", "mock:0", "async", 1000)
        report = self.report()
        self.assertEqual(report["notes"], [])
        counts = {row["name"]: row["count"] for row in report["tasks"]}
        self.assertEqual(counts, {"fill": 1, "add": 3, "show": 1})
        moved = {row["kind"]: row["bytes"] for row in report["transfers"]}
        self.assertEqual((moved["upload"], moved["download"]), (4000, 4000))
        self.assertAlmostEqual(sum(row["share"] for row in report["critical_path"]), 1)


if __name__ == "__main__":
    unittest.main()
