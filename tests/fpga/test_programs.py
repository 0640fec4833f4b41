"""A user's programs and stored binaries, on Intel's emulator."""

import json
import re
import struct

from installation import SOURCE
from workshop import HERE, STAND_IN, FpgaTest, kernel

MASK = 2**64 - 1
P1, P2, P3 = 11400714785074694791, 14029467366897019727, 1609587929392839161
P4, P5 = 9650029242287828579, 2870177450012600261


def xxh64(data, seed):
    """Written out, so that the seal is tested against its specification and not against itself."""

    def turn(x, bits):
        return ((x & MASK) << bits | (x & MASK) >> (64 - bits)) & MASK

    def mix(total, word):
        return turn(total + word * P2, 31) * P1 & MASK

    whole = len(data) // 32 * 32
    lanes = [seed + P1 + P2, seed + P2, seed, seed - P1]
    for words in struct.iter_unpack("<4Q", data[:whole]):
        lanes = list(map(mix, lanes, words))
    h = sum(map(turn, lanes, (1, 7, 12, 18)))
    for lane in lanes:
        h = (h ^ mix(0, lane)) * P1 + P4
    h, rest = (h if whole else seed + P5) + len(data), data[whole:]
    while rest:
        size = 8 if len(rest) >= 8 else 4 if len(rest) >= 4 else 1
        word, rest = int.from_bytes(rest[:size], "little"), rest[size:]
        if size == 8:
            h = turn(h ^ mix(0, word), 27) * P1 + P4
        else:
            h = turn(h ^ word * P1, 23) * P2 + P3 if size == 4 else turn(h ^ word * P5, 11) * P1
    for shift, factor in (33, P2), (29, P3), (32, 1):
        h = ((h & MASK) ^ (h & MASK) >> shift) * factor
    return h & MASK


def seal(image, record):
    return (
        image
        + record
        + struct.pack("<QQ8s", len(image), xxh64(record, xxh64(image, 0)), b"CTRLFPGA")
    )


def vendor_part(data):
    return data[: struct.unpack("<Q", data[-24:-16])[0]]


def setting(value, pipeline="TASK", name="k", parameters="int n, KTILE(int, a)"):
    return kernel(f"PIPELINE({pipeline}), {parameters}", f"hit(a, 0) = {value};", name)


COLLATZ = """#include <ctrl/ctrl.h>
#include <stdio.h>
Ctrl_NewType(int);
CTRL_FUNCTION(int steps(int n) {
    int count = 0;
    for (; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
});
CTRL_KERNEL_PROTO(collatz, 1, GENERIC, 1, IO, HitTile_int, a);
CTRL_KERNEL(collatz, GENERIC, KHitTile_int a, {
    const int channel = hit(a, threadId.x);
    hit(a, threadId.x) = steps(channel);
});
int main(void) {
    PCtrl ctrl = Ctrl_Open("fpga:0", CTRL_POLICY_SYNC);
    HitTile_int a = Ctrl_Alloc(ctrl, int, hitNewShapeSize(10));
    for (int i = 0; i < 10; i++) hit(a, i) = i + 1;
    Ctrl_Launch(ctrl, collatz, Ctrl_Threads(10), a);
    printf("%d", hit(a, 8));
    return Ctrl_Destroy(ctrl);
}
"""


class ProgramsTest(FpgaTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.launcher = cls.build_program(HERE / "launcher.c")

    def setUp(self):
        super().setUp()
        self.need_emulator()

    def add(self, text, *options):
        self.build(self.write("k.cl", text), "--emulation", *options)

    def launch(self, name="k", **variables):
        return self.attempt(self.launcher, name, **{"CTRL_FPGA_PATH": str(self.out)} | variables)

    def first(self, name="k", **variables):
        result = self.launch(name, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return int(result.stdout.split()[0])

    def test_a_binary_of_version_1_still_runs(self):
        self.build(HERE / "version1/kernels.cl", "--emulation", "--native")
        native = self.out / "kernels_emu_Ref.aocx"
        image, record = (
            vendor_part(native.read_bytes()),
            (HERE / "version1/record.json").read_bytes(),
        )
        native.unlink()
        stored = self.out / "stored_SIMD-1-4x2x1_emu_Ctrl.aocx"
        stored.write_bytes(seal(image, record))
        self.assertEqual(self.launch("stored").stdout, "0 4207 4207 0 0 0 ")

        stored.write_bytes(seal(image, record.replace(b'"version": 1', b'"version": 2')))
        self.assert_refused(
            self.launch("stored"), stored.name, "version 2 of the calling convention"
        )

    def test_a_damaged_binary_never_reaches_the_driver(self):
        self.add(setting("n"))
        self.assertEqual(self.first(), 7)
        binary = self.out / "k_TASK_emu_Ctrl.aocx"
        good = binary.read_bytes()
        for data, cause in [
            (good[:1000] + bytes([good[1000] ^ 1]) + good[1001:], "checksum"),
            (good[:1000], "cut short"),
            (vendor_part(good), "no record of its calling convention"),
            (b"", "it is empty"),
        ]:
            binary.write_bytes(data)
            self.assert_refused(self.launch(), "launcher.c:", str(binary), cause)

    def test_a_binary_that_does_not_match_the_prototype_is_refused(self):
        for parameters, cause in [
            ("KTILE(int, a)", "1 parameters, and the prototype 2"),
            ("float n, KTILE(int, a)", "INVAL float n, and the prototype's is INVAL int n"),
            ("PARAMS(INVAL, IO), int n, KHitTile_int a", "IO HitTile_int a"),
        ]:
            self.add(setting(1, parameters=parameters))
            self.assert_refused(self.launch(), "k_TASK_emu_Ctrl.aocx", cause)
        (self.out / "k_TASK_emu_Ctrl.aocx").unlink()
        self.add("kernel void k(long n, global int *a) {}", "--native")
        self.assert_refused(self.launch(), "k_emu_Ref.aocx", "a value of 8 bytes")

    def test_another_boards_binary_and_the_flavour(self):
        self.build(
            self.write("k.cl", setting(1)), "--hardware", "--board=a10", "--compiler", STAND_IN
        )
        self.assert_refused(self.launch(), "k_TASK_Ctrl.aocx: it is of another flavour")
        self.assert_refused(self.launch(CTRL_FPGA_FLAVOUR="Hardware"), "built for the board 'a10'")
        self.assert_refused(self.launch(CTRL_FPGA_FLAVOUR="fast"), "CTRL_FPGA_FLAVOUR", "'fast'")

        self.add(setting(2))
        (self.out / "k_TASK_emu_Ctrl.aocx").rename(self.out / "k_profiling_Ctrl.aocx")
        self.assertEqual(self.first(CTRL_FPGA_FLAVOUR="profiling"), 2)

    def test_the_path_comes_before_the_programs_folder(self):
        self.add(setting(1))
        beside = (self.out / "k_TASK_emu_Ctrl.aocx").rename(self.scratch / "k_TASK_emu_Ctrl.aocx")
        self.addCleanup(beside.unlink)
        self.assertEqual(self.first(), 1)
        self.add(setting(2))
        self.assertEqual(self.first(CTRL_FPGA_PATH=f"{self.folder}/absent::{self.out}"), 2)

    def test_the_work_group_and_the_environment_narrow_the_choice(self):
        text = setting("CTRL_SIMD", "NDRANGE", "grouped")
        self.add(text, "--simd", "2,4", "--group", "4x2")
        self.add(text, "--simd", "8", "--group", "8x2")
        self.assertEqual(self.first("grouped"), 4)
        self.assertEqual(self.first("grouped", CTRL_FPGA_VARIANT="k=TASK, grouped = SIMD-2"), 2)
        result = self.launch("grouped", CTRL_FPGA_VARIANT="grouped=SIMD-8")
        self.assert_refused(result, "CTRL_KERNEL_CHAR asks for the work-group 4x2x1")
        self.assert_refused(self.launch(CTRL_FPGA_VARIANT="SIMD-2"), "kernel=variant")
        warnings = self.launch("grouped", CTRL_FPGA_VARIANT="groupd=TASK,grouped=SIMD-2").stderr
        self.assertEqual(re.findall(r"names the kernel '(\w+)'", warnings), ["groupd"])

    def test_a_helper_below_the_kernel_gets_its_strides_and_extents(self):
        text = kernel("PIPELINE(TASK), int n, KTILE(int, a)", "put(a);")
        text = text.replace("CTRL_KERNEL(", "void put(KHitTile_int t); CTRL_KERNEL(")
        self.add(text + "void put(KHitTile_int t) { hit(t, 1, 1) = hit_tileDimCard(t, 1); }\n")
        self.assertEqual(self.launch().stdout, "0 0 0 0 3 0 ")

    def test_a_generic_binary_runs_a_ragged_loop_and_only_its_own_body(self):
        def run(text):
            program = self.build_program(self.write("collatz.c", text))
            return self.attempt(program, CTRL_FPGA_PATH=str(self.out), CTRL_FPGA_LOG="1")

        moved = "\n\n" + COLLATZ.replace(" = ", "\n=")
        self.build(self.write("moved.c", moved), "--emulation", "--simd", "8")
        result = run(COLLATZ)
        self.assertEqual(result.stdout, "19", result.stderr)
        self.assertIn("runs collatz_ctrl of collatz_SIMD-8", result.stderr)

        edited = COLLATZ.replace("count = 0", "count = 100")
        result = run(edited)
        self.assertEqual(result.stdout, "119", result.stderr)
        self.assertIn("built from another body", result.stderr)
        result = self.try_build(self.write("edited.c", edited), "--emulation")
        self.assertIn("SIMD-8-64x1x1_emu_Ctrl.aocx is from a different source", result.stderr)

    def test_the_digest_of_a_body_is_the_one_that_stored_binaries_hold(self):
        self.build(self.write("collatz.c", COLLATZ), "--emulation")
        stored = (self.out / "collatz_emu_Ctrl.aocx").read_bytes()
        self.assertTrue(b'"body":"585d3446759cbaef78124b7703b5fbfe"' in stored)

    def test_a_native_task_is_found_without_its_mark_or_a_seal(self):
        self.add(
            "kernel void single(int n, global int *a) { a[0] = n * get_global_size(0); }",
            "--native",
            "--name",
            "single",
        )
        binary = self.out / "single_emu_Ref.aocx"
        binary.write_bytes(vendor_part(binary.read_bytes()))
        self.assertEqual(self.first("single"), 7)
        arguments = self.inspect(binary.name)["kernels"][0]["arguments"]
        self.assertEqual(arguments, ["value of 4 bytes", "global pointer"])

    def test_the_installed_applications_load_their_binaries(self):
        bench = self.prefix / "bin" / "ctrl-bench"
        if not bench.exists():
            self.skipTest("ctrl-bench is not built")
        for arguments, binary in [
            ("hotspot --rows 131 --cols 257 --steps 3", "hotspot_step_TASK_emu_Ctrl.aocx"),
            ("matpow --size 67 --steps 3", "matmul_SIMD-4-16x16x1_emu_Ctrl.aocx"),
            ("sobel --width 253 --height 67 --frames 2", "sobel_filter_TASK_emu_Ctrl.aocx"),
        ]:
            options = ("--device", "fpga:0", "--verify", "--json")
            result = self.attempt(bench, *arguments.split(), *options, CTRL_FPGA_LOG="1")
            self.assertIn(f"loads {binary}", result.stderr)
            self.assertTrue(json.loads(result.stdout)["verified"])

    def test_the_guide_runs_as_written(self):
        blocks = re.findall(r"```(\w+)\n(.*?)```", (SOURCE / "docs/fpga.md").read_text(), re.DOTALL)
        for language, name in ("opencl", "scale.cl"), ("c", "scale.c"):
            self.write(name, next(text for kind, text in blocks if kind == language))
        steps = next(text for kind, text in blocks if kind == "sh" and text.startswith("cc "))
        path = f"{self.prefix}/bin:{self.environment['PATH']}"
        result = self.attempt(
            "sh", "-ec", f'cd "$0"\n{steps}', self.folder, PATH=path, CTRL_FPGA_LOG="1"
        )
        self.assertTrue(result.stdout.endswith("\n42\n"), result.stderr)
        self.assertIn("runs scale_ctrl of scale_SIMD-4-64x1x1_emu_Ctrl.aocx", result.stderr)

    def test_an_endless_kernel_that_will_not_stop_is_reported(self):
        body = "if (ctrl_running() || n) for (;;) ((volatile global int *)hit_tileData(a))[0] = n;"
        self.add(kernel("PIPELINE(TASK, ENDLESS), int n, KTILE(int, a)", body))
        self.assert_refused(self.launch(), "'k' has not stopped")

    def test_the_signal_example(self):
        example = SOURCE / "examples/fpga"
        self.build(
            example / "capture.cl",
            example / "generate.cl",
            example / "pass_through.cl",
            "--emulation",
        )
        output = self.output_of(
            self.build_program(example / "signal.c"), CTRL_FPGA_PATH=str(self.out)
        )
        self.assertEqual(output, "captured 400, generated 400, passed through 400\n")
