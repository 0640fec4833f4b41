"""ctrl.load, and calls of what it gives."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import DESCRIPTIONS, Test

import ctrl

LARGE = 1 << 18
SCALE = """
__kernel void scale(__global const long *a, long by, __global long *b, __global long *n) {
    b[get_global_id(0)] = by * a[get_global_id(0)];
    if (get_global_id(0) == 0) n[0] = get_global_size(0);
}"""


class Examples(Test):
    def check(self, device):
        random = np.random.default_rng(1)
        a, b = random.integers(-1000, 1000, (2, 16, 16))
        mmult = ctrl.load(DESCRIPTIONS / "mmult.json", device=device)
        self.assertEqual(mmult.device.name, device)
        assert_array_equal(mmult(a, b), (a @ b).astype(np.int32), strict=True)
        self.assertEqual(mmult(a.ravel().tolist(), b.tolist()).tolist(), (a @ b).ravel().tolist())

        x = random.normal(5, 2, 10_000)
        variance = ctrl.load(str(DESCRIPTIONS / "variance.json"), device=device)(x)
        self.assertIsInstance(variance, np.float32)
        assert_allclose(variance, x.var(ddof=1), rtol=1e-4)

    def test_from_source_on_opencl(self):
        self.check(self.device("opencl"))

    def test_from_a_binary_on_an_fpga(self):
        self.check(self.device("fpga"))


class Calls(Test):
    def setUp(self):
        self.mmult = ctrl.load(DESCRIPTIONS / "mmult.json", self.device("opencl"))
        self.a, self.b = np.random.default_rng(2).integers(-99, 99, (2, 16, 16), np.int32)

    def scale(self):
        inputs = [("a", "long", LARGE), ("by", "long", None)]
        outputs = [("b", "long", LARGE), ("n", "long", None)]
        path = self.describe("scale", SCALE, inputs, outputs, threads=LARGE)
        return ctrl.load(path, self.device("opencl"))

    def test_any_layout_and_type_gives_the_same(self):
        a, b = self.a, self.b
        spread = np.zeros((32, 48), np.int32)
        spread[::-2, 1::3] = a
        unaligned = np.frombuffer(b"x" + a.tobytes(), np.int32, offset=1).reshape(16, 16)
        forms = [spread[::-2, 1::3], np.asfortranarray(a), unaligned, a.astype(">i2")]
        forms += [a.astype(np.float16), a.astype(float), a.astype(object), ctrl.tile(a)]
        for form in [*forms, np.ma.array(a), memoryview(a), a.astype(np.longlong)]:
            assert_array_equal(self.mmult(form, b), a @ b)
        assert_array_equal(self.mmult(b=b, a=np.broadcast_to(True, (16, 16))), [b.sum(0)] * 16)

    def test_errors_name_the_input(self):
        a = self.a
        for kind, text, value in [
            (ValueError, "255 elements", a.ravel()[1:]),
            (
                ValueError,
                r"element \[2, 3\] is 0.5",
                np.where(np.arange(256).reshape(16, 16) == 35, 0.5, 0),
            ),
            (ValueError, "2147483648", [2**31] * 256),
            (ValueError, "1180591620717411303424", [2**70] * 256),
            (ValueError, "NaN", [float("nan")] * 256),
            (ValueError, "masked", np.ma.masked_less(a, 0)),
            (ValueError, "cannot be made an array", [[1, 2], [3]]),
            (ValueError, "5 dimensions", a.reshape(2, 2, 2, 2, 16)),
            (ValueError, "complex", a * 1j),
            (TypeError, "dtype <U1", ["1"] * 256),
            (TypeError, "NoneType", None),
        ]:
            with self.subTest(text), self.assertRaisesRegex(kind, f"input 'b'.*{text}"):
                self.mmult(a, value)
        with self.assertRaisesRegex(TypeError, r"mmult\(a, b\) takes 2 inputs, and was given 1"):
            self.mmult(a)
        with self.assertRaisesRegex(TypeError, "lacks the input 'b'"):
            self.mmult(a, c=a)
        assert_array_equal(self.mmult(a, a), a @ a)

    def test_a_faulty_description_names_the_field(self):
        folder = self.folder()
        with self.assertRaises(FileNotFoundError):
            ctrl.load(folder / "k.json")
        fields = json.loads((DESCRIPTIONS / "mmult.json").read_text())
        fields["inputs"][1]["length"] = -1
        (folder / "k.json").write_text(json.dumps(fields))
        with self.assertRaisesRegex(ValueError, "length"):
            ctrl.load(folder / "k.json")
        with self.assertRaisesRegex(ctrl.DeviceError, "opencl:77"):
            ctrl.load(DESCRIPTIONS / "mmult.json", "opencl:77")

    def test_large_results_are_the_callers_own(self):
        scale, a = self.scale(), np.arange(LARGE)
        kept = [scale(a, by)[0][5:] for by in range(5)]
        for by in range(5):
            result, count = scale(a, -by)
            assert_array_equal(result, -by * a)
            self.assertEqual(count, LARGE)
        for by, result in enumerate(kept):
            assert_array_equal(result, by * a[5:])

    def test_integers_beside_floats_keep_every_digit(self):
        self.assertEqual(self.scale()([2**53 + 1] + [1.0] * (LARGE - 1), 1)[0][0], 2**53 + 1)

    def test_a_read_only_mapping_is_an_input(self):
        path = self.folder() / "a.npy"
        np.save(path, np.arange(LARGE))
        assert_array_equal(self.scale()(np.load(path, "r"), 2)[0], 2 * np.arange(LARGE))

    def test_an_input_that_a_tile_is_writing_is_waited_for(self):
        a = np.arange(LARGE)
        with ctrl.open("cpu") as controller:
            tile = ctrl.wrap(a)
            controller.host_task(lambda x: np.negative(x, out=x), ctrl.IO(tile))
            assert_array_equal(self.scale()(a, -1)[0], np.arange(LARGE))

    def test_threads_share_a_function_and_an_input(self):
        scale, a = self.scale(), np.arange(LARGE)
        with ThreadPoolExecutor(4) as pool:
            self.assertTrue(all(pool.map(lambda by: (scale(a, by)[0] == by * a).all(), range(24))))

    def test_profile_gives_the_result_too(self):
        result, times = self.mmult.profile(self.a, self.b)
        assert_array_equal(result, self.a @ self.b)
        self.assertGreater(min(times.conversion, times.transfer, times.kernel), 0)

    def test_its_kernel_runs_on_tiles(self):
        a, b, c = ctrl.tile(self.a), ctrl.tile(self.b), ctrl.zeros((16, 16), "int32")
        native = ctrl.native_kernel(
            "mmult(IN int a, IN int b, OUT int c)", DESCRIPTIONS / "mmult.cl"
        )
        with ctrl.open(self.mmult.device.name) as controller:
            controller.launch(self.mmult.kernel, a, b, c)
            controller.launch(native, c, b, a, threads=1)
        assert_array_equal(a, self.a @ self.b @ self.b)
