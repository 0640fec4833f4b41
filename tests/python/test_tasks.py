"""Host tasks, threads, and things that are dropped with work in flight."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
from numpy.testing import assert_array_equal
from support import TEXT_DEVICES, Test, bump

import ctrl


def fail(*_):
    raise KeyError("lost")


class Tasks(Test):
    def gate(self):
        gate = threading.Event()
        self.addCleanup(gate.set)
        return gate

    def test_they_run_in_order_between_kernels(self):
        for controller in self.controllers():
            tile, seen = ctrl.zeros((3, 3), "int32"), []
            for step in range(3):
                controller.host_task(np.ndarray.fill, ctrl.OUT(tile), step)
                controller.launch(bump, 10, tile)
                controller.host_task(lambda into, x: into.append(x[2, 2]), seen, tile)
            controller.sync()
            self.assertEqual(seen, [10, 11, 12])

    def test_lanes_run_side_by_side(self):
        gate = self.gate()
        with ctrl.open("cpu") as controller:
            controller.set_priority(3)
            controller.host_task(gate.wait)
            controller.host_task(gate.set, lane=1)
            with self.assertRaisesRegex(ValueError, "lane"):
                controller.host_task(print, lane=-1)

    def test_the_sync_policy_ends_each_request(self):
        values = np.zeros((2, 2), np.int32)
        for device in TEXT_DEVICES:
            values[...] = 1
            controller, tile = ctrl.open(device, policy="sync"), ctrl.wrap(values)
            controller.launch(bump, 2, tile)
            self.assertEqual(values.sum(), 12)
            with self.assertRaises(ctrl.TaskError):
                controller.host_task(fail)

    def test_an_exception_surfaces_once_as_the_cause(self):
        for controller in self.controllers():
            tile, ran = ctrl.zeros((2, 2), "int32"), []
            controller.host_task(fail, ctrl.OUT(tile))
            controller.launch(bump, 1, tile)
            controller.host_task(ran.append, tile)
            with self.assertRaisesRegex(
                ctrl.TaskError, "test_tasks.py.*fail.*KeyError: 'lost'"
            ) as e:
                tile.get()
            self.assertIsInstance(e.exception.__cause__, KeyError)
            controller.sync()
            tile.discard()
            controller.launch(bump, 1, tile)
            self.assertEqual((ran, tile[0, 0]), ([], 1))

    def test_misuse_in_a_task_is_an_error(self):
        controller, tile = ctrl.open("cpu"), ctrl.zeros(2, "int32")
        for text, task in [
            ("read-only", lambda x: x.fill(1)),
            ("may not issue requests or wait", lambda _: tile.get()),
            ("may not issue requests or wait", lambda _: controller.close()),
            ("may not issue requests or wait", lambda _: ctrl.wrap(np.zeros(2))),
            ("generator", lambda x: (yield x)),
            ("SystemExit", lambda _: sys.exit(3)),
        ]:
            controller.host_task(task, tile)
            with self.assertRaisesRegex(ctrl.TaskError, text):
                controller.sync()

    def test_a_dropped_controller_reports_its_failure(self):
        with mock.patch("sys.unraisablehook") as hook:
            other, tile = ctrl.open("cpu"), ctrl.zeros(1, "int32")
            controller = ctrl.open("cpu")
            controller.host_task(fail, tile)
            other.host_task(len, ctrl.IO(tile))
            other.sync()
            del controller
            other.sync()
        self.assertIsInstance(hook.call_args[0][0].exc_value, ctrl.TaskError)

    def test_a_task_may_keep_the_array_of_a_dropped_tile(self):
        for controller in self.controllers():
            gate, kept = self.gate(), []
            controller.host_task(gate.wait)
            for step in range(4):
                tile = ctrl.zeros((300, 300), "int32")
                controller.host_task(np.ndarray.fill, ctrl.OUT(tile), step)
                controller.launch(bump, 1, tile)
                controller.host_task(kept.append, tile)
            gate.set()
            controller.sync()
            del tile
            for _ in range(4):
                ctrl.zeros((300, 300), "int32")[...] = -1
            self.assertEqual([(x.min(), x.max()) for x in kept], [(n, n) for n in range(1, 5)])

    def test_an_array_collected_with_work_in_flight(self):
        for controller in self.controllers():
            gate, sums = self.gate(), []
            values = np.ones((600, 600), np.int32)
            alive, tile = weakref.ref(values), ctrl.wrap(values)
            controller.host_task(lambda _, gate: gate.wait(), ctrl.IO(tile), gate)
            controller.launch(bump, 2, tile)
            controller.host_task(lambda x, sums: sums.append(x.sum()), tile, sums)
            del values, tile
            gc.collect()
            self.assertIsNotNone(alive())
            gate.set()
            controller.sync()
            self.assertEqual((sums, alive()), ([3 * 600 * 600], None))

    def test_dropping_a_wrap_writes_it_back(self):
        for controller in self.controllers():
            values = np.zeros((500, 500), np.int32)
            for step in range(1, 4):
                controller.launch(bump, 1, ctrl.wrap(values))
                self.assertTrue((values == step).all())

    def test_threads_share_a_controller(self):
        def work(controller, shared, own):
            for _ in range(100):
                controller.launch(bump, 1, shared)
                controller.launch(bump, 1, ctrl.wrap(own))
                controller.host_task(lambda x: np.add(x, 1, out=x), ctrl.IO(shared))
            controller.sync()

        for controller in self.controllers():
            shared, owns = ctrl.zeros((4, 4), "int32"), np.zeros((4, 2, 2), np.int32)
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(work, [controller] * 4, [shared] * 4, owns))
            assert_array_equal(shared, np.full((4, 4), 800))
            assert_array_equal(owns, np.full((4, 2, 2), 100))
