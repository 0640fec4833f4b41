"""Tiles, views, DLPack, and kernels from text."""

import array
import gc

import numpy as np
from numpy.testing import assert_array_equal
from support import Test, bump, saxpy

import ctrl


class Tensor:
    """It speaks DLPack and nothing else."""

    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


def random_slice(random, extent):
    first, end = (int(n) for n in random.integers(-extent - 2, extent + 2, 2))
    return slice(first, end if random.random() < 0.6 else None, int(random.integers(1, 4)))


class Tiles(Test):
    def test_random_programs_on_views_match_numpy(self):
        for controller in self.controllers():
            random = np.random.default_rng(3)
            model = random.integers(0, 99, (9, 14), np.int32)
            memory = model.copy()
            tile = ctrl.wrap(memory)
            for step in range(300):
                view, part = tile, model
                for _ in range(random.integers(1, 3)):
                    key = tuple(random_slice(random, extent) for extent in part.shape)
                    view, part = view[key], part[key]
                self.assertEqual((view.shape, view.size), (part.shape, part.size))
                action = random.integers(5)
                if action == 0:
                    assert_array_equal(view.get(), part)
                elif action == 1:
                    view[...] = part[...] = step
                elif action == 2:
                    controller.host_task(lambda x: np.negative(x, out=x), ctrl.IO(view))
                    part *= -1
                else:
                    controller.launch(bump, step, view)
                    part += step
            controller.sync()
            assert_array_equal(memory, model, controller.device.name)

    def test_indices_behave_as_in_numpy(self):
        model = np.arange(24.0).reshape(2, 3, 4)
        tile = ctrl.tile(model)
        self.assertEqual(tile[-1, np.int8(2), 0], model[-1, 2, 0])
        assert_array_equal(tile[..., 1:3], model[..., 1:3])
        self.assertEqual([bool(tile[:1, :1, n : n + 1]) for n in range(2)], [False, True])
        tile[1, :, -1] = model[1, :, -1] = [7, 8, 9]
        tile[:, 1:], model[:, 1:] = tile[:, :-1], model[:, :-1]
        assert_array_equal(list(tile), model)
        for kind, key in [
            (IndexError, (2, 0, 0)),
            (IndexError, (0, 0, 0, 0)),
            (IndexError, 0),
            (ValueError, slice(None, None, -1)),
            (TypeError, [0, 1]),
            (TypeError, None),
        ]:
            with self.subTest(key), self.assertRaises(kind):
                tile[key]

    def test_a_value_that_would_change_is_refused_whole(self):
        tile = ctrl.tile([1, 2, 3], "uint8")
        with self.assertRaisesRegex(ValueError, r"element \[2\] is 256"):
            tile[:] = [7, 7, 256]
        self.assertEqual(tile.get().tolist(), [1, 2, 3])
        for kind, shape, dtype in [
            (ValueError, -1, "f4"),
            (ValueError, (1,) * 5, "f4"),
            (TypeError, 2.0, "f4"),
            (TypeError, 2, object),
            (TypeError, 2, ">f4"),
            (MemoryError, (2**40, 2**40), "f4"),
        ]:
            with self.subTest((shape, dtype)), self.assertRaises(kind):
                ctrl.zeros(shape, dtype)

    def test_wraps_and_exports_copy_nothing(self):
        values = np.arange(12, dtype=np.float32).reshape(3, 4)
        for tile in ctrl.wrap(values), ctrl.from_dlpack(Tensor(values)):
            self.assertEqual(tile.numpy().ctypes.data, values.ctypes.data)
            exported = np.from_dlpack(tile[1:, ::2])
            self.assertTrue(np.shares_memory(exported, values))
            assert_array_equal(exported, values[1:, ::2])
            self.assertFalse(np.shares_memory(tile.get(), values))
        plain = array.array("i", [1, 2])
        ctrl.wrap(plain)[1] = 5
        self.assertEqual(plain.tolist(), [1, 5])

    def test_an_export_waits_and_outlives_its_tile(self):
        for controller in self.controllers():
            tile = ctrl.zeros((600, 600), "int32")
            controller.launch(bump, 3, tile)
            exported = np.from_dlpack(tile)
            del tile
            gc.collect()
            ctrl.zeros((600, 600), "int32")[...] = 9
            self.assertTrue((exported == 3).all())

    def test_what_cannot_be_shared_is_refused(self):
        values = np.zeros((4, 4), np.int32)
        with self.assertRaisesRegex(ValueError, "not C-contiguous"):
            ctrl.wrap(values.T)
        with self.assertRaisesRegex(TypeError, "list"):
            ctrl.wrap([1, 2])
        tile = ctrl.wrap(values)
        with self.assertRaisesRegex(ValueError, "overlaps"):
            ctrl.wrap(values[1:])
        del tile
        self.assertEqual(ctrl.wrap(values[1:]).shape, (3, 4))

    def test_a_read_only_array_is_never_written(self):
        frozen = np.frombuffer(np.ones(8, np.float32).tobytes(), np.float32)
        for controller in self.controllers():
            x, y = ctrl.wrap(frozen), ctrl.zeros(8, "float32")
            controller.launch(saxpy, 2, x, y)
            assert_array_equal(y, 2 * frozen)
            for target in x, x[2:], frozen:
                with self.assertRaisesRegex(ValueError, "argument 'y' is read-only"):
                    controller.launch(saxpy, 2, y, target)
        for write in (
            x.discard,
            lambda: x.__setitem__(0, 1),
            lambda: ctrl.IO(x),
            lambda: x.numpy().fill(0),
        ):
            with self.assertRaisesRegex(ValueError, "read-only"):
                write()

    def test_data_stays_on_the_device(self):
        for controller in self.controllers():
            tile = ctrl.tile(np.ones((50, 50), np.int32))
            controller.move_to(tile)
            before = controller.traffic.uploaded
            for _ in range(5):
                controller.launch(bump, 1, tile)
                last = tile[7, 7], tile.get()[0, 0], tile.numpy(writable=False)[1, 1]
            self.assertEqual((last, controller.traffic.uploaded), ((6, 6, 6), before))
            self.assertTrue(tile.ready())
            tile.discard()
            self.assertFalse(tile.get().any())


class Kernels(Test):
    def test_arrays_stand_for_tiles(self):
        for controller in self.controllers():
            for size in 10, 100_000:
                x, y = np.arange(size), np.ones(2 * size, np.float32)
                controller.launch(saxpy, 2, x[::-1], y[::2])
                assert_array_equal(y.reshape(-1, 2).T, [1 + 2 * x[::-1], [1] * size])
                y = x.astype(np.float32)
                controller.launch(saxpy, np.float16(1), y, y)
                controller.launch(saxpy, 1.0, y[:-1], y[1:])
                assert_array_equal(y[1:], 2 * x[1:] + 2 * x[:-1])

    def test_text_runs_on_an_fpga_too(self):
        values = np.arange(12, dtype=np.int32).reshape(3, 4)
        ctrl.open(self.device("fpga")).launch(bump, 5, values)
        assert_array_equal(values.ravel(), range(5, 17))

    def test_structs_reductions_and_threads(self):
        point = ctrl.struct("Point", tag="uint8", at=("float32", 2))
        total = ctrl.kernel(
            "total(Point scale, IN Point p, REDUCE_SUM float sum)",
            "ctrl_reduce(sum, dot2(hit(p, threadId.x), scale) + hit(p, threadId.x).tag);",
            declarations=ctrl.typedef(point)
            + "float dot2(Point a, Point b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1]; }",
        )
        points = ctrl.tile([(1, (2, 3)), (4, (5, 6)), (7, (8, 9))], point)
        for controller in self.controllers():
            result = np.zeros((), np.float32)
            controller.launch(total, np.array((0, (10, 100)), point), points, result, threads=2)
            self.assertEqual(result, 321 + 654)
        with self.assertRaisesRegex(ValueError, "field 'tag'.* 1.5"):
            points[0] = (1.5, (0, 0))

    def test_the_most_specific_body_runs(self):
        which = ctrl.kernel("which(OUT int a)", "hit(a, 0) = 1;", cpu="hit(a, 0) = 2;")
        for controller in self.controllers():
            a = ctrl.zeros(1, "int32")
            controller.launch(which, a)
            self.assertEqual(a[0], 2 if controller.device.name == "cpu" else 1)

    def test_errors_name_the_argument(self):
        ints, floats = ctrl.zeros((2, 2), "int32"), ctrl.zeros(4, "float32")
        controller = ctrl.open("cpu")
        for kind, text, arguments in [
            (ValueError, "test_tiles.py.*'by'.*1.5", (bump, 1.5, ints)),
            (ValueError, "'by'.*9223372036854775808", (bump, 2**63, ints)),
            (ValueError, "'by'.*array", (bump, [1, 2], ints)),
            (TypeError, "'by'", (bump, "1", ints)),
            (ValueError, "'x'.*int32", (saxpy, 1, ints, floats)),
            (ValueError, "'x'.*3 elements", (saxpy, 1, floats[1:], floats)),
            (TypeError, "'x' is a single value", (saxpy, 1, 2, floats)),
            (TypeError, "'y' is list", (saxpy, 1, floats, [0.0] * 4)),
            (TypeError, "'y' would be written", (saxpy, 1, floats, np.zeros(4))),
            (TypeError, r"saxpy\(float w, IN float x, IO float y\) takes 3", (saxpy, 1)),
        ]:
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                controller.launch(*arguments)
        with self.assertRaisesRegex(ValueError, "threads is"):
            controller.launch(bump, 1, ints, threads=(1, 1, 1, 1))
        controller.close()
        with self.assertRaisesRegex(ValueError, "closed"):
            controller.launch(bump, 1, ints)
        self.assertFalse(ints.get().any())

    def test_faults_of_a_definition_or_a_device(self):
        with self.assertRaisesRegex(ctrl.CompileError, r"(?s)body of bad>:2.*nothing"):
            ctrl.kernel("bad(OUT int a)", "\nhit(a, 0) = nothing;")
        with self.assertRaisesRegex(ctrl.DeviceError, "(?s)nowhere.*cpu"):
            ctrl.open("nowhere:0")
        with self.assertRaisesRegex(ValueError, "policy"):
            ctrl.open("cpu", "eager")
