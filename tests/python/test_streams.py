"""Stream pipelines."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from support import Test

import ctrl
from ctrl.streams import (
    Collector,
    Filter,
    FlatMap,
    Generator,
    Map,
    Pipeline,
    Sink,
    Source,
    State,
    Window,
)

READING = ctrl.struct("Reading", key="uint8", value="int32")
SUMS = Pipeline(
    "sums",
    [
        Source("readings", READING),
        Filter("even", "return is_even(in.value);"),
        Window(
            "last3",
            "out.value = ctrl_window_sum() + offset[0]; ctrl_emit(out);",
            size=3,
            slide=1,
            value="in.value",
            value_type="int32",
            key="in.key",
            keys=5,
            replicas=2,
            states={"offset": State("constant", "int32")},
        ),
        Sink("results"),
    ],
    declarations="bool is_even(int n) { return n % 2 == 0; }",
    batch=64,
)
TWICE = Pipeline(
    "twice",
    [Source("numbers", "int64"), FlatMap("both", "ctrl_emit(in); ctrl_emit(-in);", 2), Sink("all")],
)


class Streams(Test):
    def test_keyed_windows_match_a_serial_run(self):
        random = np.random.default_rng(4)
        readings = np.empty(1000, [("value", "f8"), ("key", "i8")])
        readings["key"], readings["value"] = random.integers(0, (5, 100), (1000, 2)).T
        for controller in self.controllers():
            with SUMS.open(controller) as stream:
                stream.set_state("last3", "offset", 1000)
                found = np.concatenate(list(stream.process([readings[:7], readings[7:]])))
                self.assertEqual(stream.stats.tuples_in, 1000)
            for key in range(5):
                values = readings["value"][(readings["key"] == key) & (readings["value"] % 2 == 0)]
                expected = 1000 + np.convolve(values, [1, 1, 1])[: len(values)]
                assert_array_equal(found["value"][found["key"] == key], expected)

    def test_more_than_the_sink_holds_needs_no_second_thread(self):
        numbers = np.arange(7_000_000)
        found = TWICE.run(ctrl.open("cpu"), numbers).reshape(-1, 2)
        self.assertTrue((found[:, 0] == numbers).all() and (found[:, 1] == -numbers).all())

    def test_a_pipeline_that_runs_again_is_not_loaded_again(self):
        def copies():
            return Path("/proc/self/maps").read_text().count("ctrl-kernel")

        controller = ctrl.open("cpu")
        TWICE.run(controller, [1])
        loaded = copies()
        assert_array_equal(TWICE.run(controller, [2]), [2, -2])
        self.assertGreater(loaded, 0)
        self.assertEqual(copies(), loaded)

    def test_threads_push_and_pop(self):
        with TWICE.open(ctrl.open("cpu")) as stream, ThreadPoolExecutor(3) as pool:
            self.assertEqual(len(stream.pop(timeout=0)), 0)
            self.assertFalse(stream.wait(0))
            popped = pool.submit(lambda: np.concatenate(list(stream)))
            self.assertEqual(sum(pool.map(stream.push, np.arange(1000).reshape(-1, 10).T)), 1000)
            stream.end()
            assert_array_equal(np.sort(abs(popped.result())), np.arange(2000) // 2)
        with self.assertRaisesRegex(ValueError, "closed"):
            stream.push(1)

    def test_a_generator_ends_in_a_collectors_state(self):
        total = Collector(
            "total", "sum[0] += in;", key="in % 3", keys=3, states={"sum": State("keyed", "int64")}
        )
        squares = [
            Generator("count", "int32", "out = index;"),
            Map("square", "out = in * in;", "i8"),
        ]
        for controller in self.controllers():
            with Pipeline("squares", [*squares, total], tuples=3000).open(controller) as stream:
                self.assertTrue(stream.wait())
                values = np.arange(3000) ** 2
                expected = [[values[values % 3 == key].sum()] for key in range(3)]
                assert_array_equal(stream.get_state("total", "sum"), expected)

    def test_errors_name_the_operator(self):
        controller, source, sink = ctrl.open("cpu"), Source("first", "int32"), Sink("last")
        for kind, text, operators in [
            (ValueError, "no source", [sink]),
            (
                ValueError,
                "'odd'.*dispatch is 'any'",
                [source, Map("odd", ";", dispatch="any"), sink],
            ),
            (TypeError, "'odd'.*replicas is 1.5", [source, Map("odd", ";", replicas=1.5), sink]),
            (TypeError, "complex", [Source("first", "c8"), sink]),
            (ctrl.CompileError, "(?s)odd.*nothing", [source, Map("odd", "out = nothing;"), sink]),
        ]:
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                Pipeline("faulty", operators).open(controller)
        with self.assertRaisesRegex(ValueError, "'readings', field 'key'.*256"):
            SUMS.run(controller, [(1, 2), (256, 2)])
        aborts = Pipeline("aborts", [source, Map("picky", "if (in == 7) ctrl_abort(3);"), sink])
        with self.assertRaisesRegex(ctrl.TaskError, "picky"):
            aborts.run(controller, range(10))

    def test_it_is_written_for_an_fpga(self):
        path = self.folder() / "sums.cl"
        SUMS.write_fpga_source(path)
        self.assertIn("channel", path.read_text())

    def test_an_endless_stream_can_be_interrupted_dropped_or_left_at_exit(self):
        done = self.script("""
            import os, signal, threading
            from ctrl.streams import *
            endless = Pipeline("endless", [Generator("g", "i4", "out = 1;"), Collector("c", ";")])
            c = ctrl.open("cpu")
            try:
                with endless.open(c) as stream:
                    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                    stream.wait()
            except KeyboardInterrupt:
                print(endless.open(c).wait(0.01))
            stream = endless.open(c)
            threading.Thread(target=stream.wait, daemon=True).start()
            print(stream.wait(0.01))
        """)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "False\nFalse\n", ""))
