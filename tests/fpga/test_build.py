"""ctrl fpga build, ctrl inspect and ctrl_add_fpga_kernels, with a stand-in for aoc and v++."""

import json
import shlex
import subprocess

from installation import CMAKE
from workshop import HEAD, HERE, STAND_IN, FpgaTest, kernel

BOARD = ("--hardware", "--board", "a10", "--compiler", STAND_IN)
SIMD = kernel("PIPELINE(NDRANGE, SIMD(2, 8, 4, 1)), KTILE(int, a)", "hit(a, threadId.y) = 1;")


class BuildTest(FpgaTest):
    def vendor_calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def test_illegal_kernels_are_refused_at_their_line(self):
        tiles = ", ".join(f"KTILE(int, t{i})" for i in range(13))
        for head, cause in {
            "PIPELINE(TASK, SIMD(4, 16, 1, 1))": "TASK is a single work-item",
            "PIPELINE(NDRANGE, SIMD(3, 12, 1, 1))": "3 lanes",
            "PIPELINE(NDRANGE, SIMD(32, 32, 1, 1))": "32 lanes",
            "PIPELINE(NDRANGE, SIMD(4, 6, 4, 1))": "do not divide",
            "PIPELINE(NDRANGE, SIMD(4, N, 1, 1))": "'N' is not a small integer",
            "PIPELINE(NDRANGE, CU(0))": "0 compute units",
            "PIPELINE(NDRANGE, TASK)": "one of NDRANGE and TASK",
            "PIPELINE(CU(2))": "one of NDRANGE and TASK",
            "PIPELINE(TASK, FAST)": "cannot have 'FAST'",
            "PIPELINE(TASK, BANK(b, 1)), KTILE(int, a)": "BANK names 'b'",
            "PIPELINE(TASK, AUTORUN), int n": "no parameters",
            "PIPELINE(TASK, ENDLESS)": "could never be stopped",
            "PIPELINE(TASK), PARAMS(IN), KHitTile_int a, int n": "1 roles for 2",
            "PIPELINE(TASK), PARAMS(INVAL), KHitTile_int a": "cannot be INVAL",
            "PIPELINE(TASK), KTILE(float, a)": "Ctrl_NewType(float)",
            "PIPELINE(TASK), global int *p": "no pointers",
            "PIPELINE(NDRANGE), PARAMS(REDUCE_SUM), KHitTile_int a": "needs a TASK",
            f"PIPELINE(NDRANGE), {tiles}": "Intel allows 256",
        }.items():
            with self.subTest(head):
                result = self.try_build(self.write("bad.cl", kernel(head)), *BOARD)
                self.assert_refused(result, "bad.cl:4: kernel 'k'", cause)
        self.assertFalse(self.log.exists())

    def test_a_bad_point_stops_a_sweep_before_it_starts(self):
        source = self.write("k.cl", SIMD)
        for options, cause in [
            (("--simd", "2,3"), "3 lanes"),
            (("--simd", "2,16"), "do not divide"),
            (("--group", "wide"), "write it as 16x16x1"),
            (("--bank", "b=1"), "--bank names 'b'"),
            (("--name", "../k"), "--name"),
            (("--name", "a\nb"), "--name has a control character"),
            (("--work", "a\tb"), "--work has a control character"),
            (("--vendor", "lattice"), "intel or amd"),
        ]:
            with self.subTest(options):
                self.assert_refused(self.try_build(source, *BOARD, *options), cause)
        task = self.write("task.cl", kernel("PIPELINE(TASK)"))
        self.assert_refused(self.try_build(task, *BOARD, "--simd", "4"), "TASK")
        self.assert_refused(self.try_build(self.folder / "absent.cl"), "absent.cl", "No such file")
        self.assertFalse(self.log.exists())

    def test_a_sweep_is_named_by_the_scheme_and_drives_aoc(self):
        flags = (
            "--no-interleaving",
            "--const-cache-bytes",
            "4096",
            "--fp-relaxed",
            "--flag=-seed=3",
        )
        sweep = ("--profiling", "--simd", "1,4", "--cu", "1,2")
        self.build(self.write("file.cl", SIMD), *BOARD, *sweep, *flags)
        self.assertEqual(
            self.binaries(),
            [f"k_SIMD-{n}-8x4x1{cu}_profiling_Ctrl.aocx" for n in (1, 4) for cu in ("_CU-2", "")],
        )
        expected = "-board=a10 -profile -no-interleaving=default -const-cache-bytes=4096"
        expected += " -fp-relaxed -seed=3 kernels.cl -o kernels.aocx"
        self.assertEqual(self.vendor_calls(), 4 * [expected.split()])

        widest = "k_SIMD-4-8x4x1_CU-2_profiling_Ctrl"
        source = (self.out / "ctrl-fpga-work" / widest / "kernels.cl").read_text()
        for text in "num_simd_work_items(4)", "num_compute_units(2)", "*restrict ctrl_arg_a":
            self.assertIn(text, source)
        report = self.inspect(widest + ".aocx")
        self.assertEqual((report["board"], report["convention"]), ("a10", "Ctrl, version 1"))
        self.assertEqual(report["kernels"][0]["compute_units"], 2)
        self.assertEqual(report["kernels"][0]["arguments"], ["KTILE HitTile_int a"])

    def test_vitis_gets_units_and_banks(self):
        options = ("--vendor", "AMD", "--cu", "2", "--bank", "a=3", "--simd", "1,2")
        self.build(self.write("k.cl", SIMD), *BOARD, *options)
        self.assertEqual(
            [" ".join(call) for call in self.vendor_calls()],
            [
                "-c -t hw --platform a10 -k k_ctrl kernels.cl -o k_ctrl.xo",
                "-l -t hw --platform a10 --connectivity.nk k_ctrl:2"
                " --connectivity.sp k_ctrl_1.ctrl_arg_a:DDR[3]"
                " --connectivity.sp k_ctrl_2.ctrl_arg_a:DDR[3] k_ctrl.xo -o kernels.xclbin",
            ],
        )
        text = self.output_of(self.ctrl, "inspect", self.out / "k_SIMD-1-8x4x1_CU-2_Ctrl.xclbin")
        self.assertIn("k_ctrl_2  ctrl_arg_a in DDR[3]", text)

    def test_only_a_real_change_rebuilds(self):
        self.write("size.h", "#define VALUE 1\n")
        text = '#include "size.h"\n' + SIMD.replace("= 1", "= VALUE")
        source = self.write("k.cl", text)
        binary = self.out / "k_SIMD-2-8x4x1_Ctrl.aocx"

        def rebuilds(*options):
            return "is built" in self.build(source, *BOARD, *options)

        self.assertTrue(rebuilds())
        self.assertFalse(rebuilds())
        reformatted = "/* A note. */\n\n" + text.replace(" = ", "\n=\t")
        self.write("k.cl", "\ufeff" + reformatted.replace("\n", "\r\n"))
        self.assertFalse(rebuilds())
        self.assertEqual(len(self.vendor_calls()), 1)
        self.write("size.h", "#define VALUE 2\n")
        self.assertTrue(rebuilds())
        self.assertTrue(rebuilds("--fp-relaxed"))
        binary.write_bytes(binary.read_bytes()[:-1])
        self.assertTrue(rebuilds("--fp-relaxed"))
        self.assertTrue(rebuilds("--fp-relaxed", "--force"))

    def test_a_native_file_is_rebuilt_when_its_header_changes(self):
        source = self.write("plain.cl", '#include "my header.h"\nkernel void plain(int n) {}\n')
        outputs = []
        for text in "", "", "#define N 2":
            self.write("my header.h", text)
            outputs.append("is built" in self.build(source, *BOARD, "--native", "--task"))
        self.assertEqual(outputs, [True, False, True])
        self.assertEqual(self.binaries(), ["plain_TASK_Ref.aocx"])
        self.assert_refused(self.try_build(source, *BOARD), "--native")

    def test_a_native_name_claims_only_what_the_source_asks_for(self):
        plain = self.write("plain.cl", "/* CTRL_SIMD */ kernel void plain(int n) {}\n")
        native = (*BOARD, "--native", "--group", "8", "--dry-run")
        self.assert_refused(self.try_build(plain, *native, "--simd", "8"), "CTRL_SIMD")
        self.assert_refused(self.try_build(plain, *native, "--cu", "4"), "CTRL_CU")
        self.assertIn("CU-4", self.build(plain, *native, "--cu", "4", "--vendor", "amd"))
        attributes = "__attribute__((num_simd_work_items( 4 ), num_compute_units(CTRL_CU)))"
        wide = self.write("wide.cl", attributes + " kernel void wide(int n) {}\n")
        self.assertIn("SIMD-4-8x1x1_CU-2", self.build(wide, *native, "--simd", "4", "--cu", "2"))
        self.assert_refused(self.try_build(wide, *native, "--simd", "8"), "CTRL_SIMD")

    def test_the_two_families_of_index_do_not_mix(self):
        head = "PIPELINE(NDRANGE), KTILE(int, a)"
        helper = "int column(void) { return get_global_id(0); }\n"
        for column in "get_global_id(0)", "column()":
            text = kernel(head, f"hit(a, threadId.x, {column}) = 1;") + helper
            result = self.try_build(self.write("k.cl", text), *BOARD)
            self.assert_refused(result, "k.cl:4", "mixes get_global_id with threadId")

    def test_channels_are_found_in_helpers_below_the_kernel(self):
        text = kernel("PIPELINE(TASK, CU(2)), KTILE(int, a)", "hit(a, 0) = take();")
        text += "CTRL_CHANNEL(int, queue, 4);\nint take(void) { return ctrl_receive(queue); }\n"
        self.assert_refused(self.try_build(self.write("k.cl", text), *BOARD), "uses channels")

    def test_variants_of_an_earlier_source_are_reported_or_set_aside(self):
        def warnings(text, *options):
            result = self.try_build(self.write("k.cl", text), *BOARD, *options)
            self.assertEqual(result.returncode, 0, result.stderr)
            return result.stderr

        wide, narrow = (f"k_SIMD-{n}-8x4x1_Ctrl.aocx" for n in (8, 2))
        self.assertEqual(warnings(SIMD, "--simd", "8"), "")
        circuit = (self.out / wide).read_bytes()
        self.assertEqual(warnings("// A note.\n" + SIMD, "--retire"), "")
        edited = SIMD.replace("= 1", "= 2")
        self.assertIn(f"{wide} is from a different source", warnings(edited))
        self.assertIn(wide, warnings(edited, "--retire", "--work", self.folder / "another"))
        self.assertEqual(warnings(edited, "--retire"), "")
        self.assertEqual(self.binaries(), [narrow, wide + ".stale"])
        self.assertEqual((self.out / (wide + ".stale")).read_bytes(), circuit)

    def test_a_failed_build_keeps_the_old_binary(self):
        source = self.write("k.cl", SIMD)
        self.build(source, *BOARD)
        before = (self.out / self.binaries()[0]).read_bytes()
        for compiler, cause in ("false", "status 1"), ("true", "cannot read"), ("no-aoc", "no-aoc"):
            self.assert_refused(self.try_build(source, "--hardware", "--compiler", compiler), cause)
        self.assertEqual((self.out / self.binaries()[0]).read_bytes(), before)

    def test_a_dry_run_prints_commands_and_writes_nothing(self):
        source = self.write("k.cl", SIMD)
        lines = self.build(source, "--hardware", "--board", "a10", "--dry-run").splitlines()
        self.assertEqual(lines[2], "aoc -board=a10 kernels.cl -o kernels.aocx")
        lines = self.build(
            source, "--profiling", "--emulation", "--compiler=aoc", "-n"
        ).splitlines()
        self.assertEqual(lines[0], f"# {self.out}/k_SIMD-2-8x4x1_emu_Ctrl.aocx")
        self.assertEqual(lines[2], "aoc -march=emulator kernels.cl -o kernels.aocx")
        self.assertFalse(self.out.exists())

    def test_odd_text_stays_one_argument(self):
        odd = 'it\'s $(a) `b`; "c"'
        source = self.write(odd + ".cl", SIMD)
        self.build(source, *BOARD, "--flag=" + odd)
        self.assertIn(odd, self.vendor_calls()[0])
        printed = self.build(source, *BOARD, "--flag=" + odd, "--dry-run", "--force")
        self.assertIn(odd, shlex.split(printed.splitlines()[2]))

    def test_emitted_commands_can_be_run_elsewhere_and_sealed(self):
        source = self.write("k.cl", SIMD)
        subprocess.run(["sh", "-ec", self.build(source, *BOARD, "--emit")], check=True)
        compiled = next(self.out.glob("ctrl-fpga-work/*/kernels.aocx"))
        self.build(source, *BOARD, "--seal", compiled)
        self.assertIn("is up to date", self.build(source, *BOARD))
        other = self.write("other.cl", kernel("PIPELINE(TASK), int n"))
        self.assert_refused(self.try_build(other, *BOARD, "--seal", compiled), "takes 3 arguments")

    def test_generic_kernels_are_read_without_running_the_file(self):
        source = self.write(
            "program.cpp",
            "#include <ctrl/ctrl.h>\nCtrl_NewType(float);\n"
            "extern int elsewhere;\nstatic int dies = (abort(), elsewhere);\n"
            "__attribute__((constructor(200))) static void first() { abort(); }\n"
            "__attribute__((destructor(200))) static void last() { abort(); }\n"
            "CTRL_KERNEL_PROTO(dot, 2, GENERIC, CPULIB, 1, IO, HitTile_float, a);\n"
            "CTRL_KERNEL_CHAR(dot, MANUAL, 2, 32);\n"
            "CTRL_KERNEL(dot, GENERIC, KHitTile_float a, { hit(a, threadId.x) += 1; });\n"
            "int main() { return Ctrl_Launch(0, dot, Ctrl_Threads(dies), {}); }\n",
        )
        self.build(source, *BOARD, "--simd", "16", "--cu", "2")
        self.assertEqual(self.binaries(), ["dot_SIMD-16-32x2x1_CU-2_Ctrl.aocx"])

    def test_generic_kernels_get_a_binary_each(self):
        source = HERE / "kernels/generic.c"
        self.build(source, *BOARD)
        self.build(source, *BOARD, "--task", "--kernel", "transform")
        names = ["total_TASK", "transform", "transform_TASK"]
        self.assertEqual(self.binaries(), [name + "_Ctrl.aocx" for name in names])
        self.assert_refused(self.try_build(source, "--kernel", "absent"), "kernel 'absent'")

    def test_the_emulators_errors_name_the_users_line(self):
        self.need_emulator()
        body = "CTRL_INIT_KTILE(a, float);\n\nundeclared = 1;"
        text = kernel("PIPELINE(TASK), Big big, KTILE(int, a)", body)
        text = text.replace(
            HEAD, HEAD[:-1] + "Ctrl_NewType(float); typedef struct { int x[64]; } Big;\n"
        )
        result = self.try_build(self.write("k.cl", text), "--emulation")
        self.assert_refused(result, "k.cl:5", "not a tile of", "k.cl:7", "Intel allows 256")

    def test_with_no_emulator_only_an_optional_build_succeeds(self):
        command = (
            self.ctrl,
            "fpga",
            "build",
            self.write("k.cl", SIMD),
            "--emulation",
            "-o",
            self.out,
        )
        hidden = {"OCL_ICD_VENDORS": str(self.folder)}
        self.assert_refused(self.attempt(*command, **hidden), "emulator is not among")
        self.assertIn("is left out", self.output_of(*command, "--optional", **hidden))

    def test_inspect_refuses_what_is_no_binary(self):
        self.write("empty.aocx", "")
        self.write("text.aocx", "hello")
        for path, cause in [
            (self.folder / "empty.aocx", "it is empty"),
            (self.folder / "text.aocx", "neither an aocx nor an xclbin"),
            (self.folder / "absent.aocx", "No such file"),
            (self.folder, "directory"),
            (self.ctrl, "no aocx"),
        ]:
            self.assert_refused(self.attempt(self.ctrl, "inspect", path), str(path), cause)

    def test_the_cmake_function_follows_the_options_and_installs(self):
        self.write("k.cl", SIMD)
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.22)\nproject(user NONE)\n"
            "find_package(ctrl REQUIRED)\n"
            "ctrl_add_fpga_kernels(kernels SOURCES k.cl BOARD a10 CU 1 3 DESTINATION bin"
            f' OPTIONS --compiler "{STAND_IN}")\n',
        )
        tree = self.folder / "tree"
        for options, flavour in [
            ((), ""),
            (("-DFPGA_PROFILING=ON",), "_profiling"),
            (("-DFPGA_EMULATION=ON",), "_emu"),
        ]:
            settings = (f"-Dctrl_DIR={self.lib}/cmake/ctrl", "-Dctrl_BOOST_HEADERS=/usr/include")
            self.output_of(CMAKE, "-S", self.folder, "-B", tree, *settings, *options)
            self.output_of(CMAKE, "--build", tree)
            self.assertTrue((tree / f"k_SIMD-2-8x4x1_CU-3{flavour}_Ctrl.aocx").exists())
        self.write("k.cl", SIMD.replace("SIMD(2", "SIMD(1"))
        self.output_of(CMAKE, "--build", tree)
        self.assertFalse((tree / "k_SIMD-2-8x4x1_CU-3_emu_Ctrl.aocx").exists())
        self.assertTrue((tree / "k_SIMD-2-8x4x1_CU-3_Ctrl.aocx").exists())
        self.output_of(CMAKE, "--install", tree, "--prefix", self.out)
        self.assertEqual(
            sorted(path.name for path in (self.out / "bin").iterdir()),
            ["k_SIMD-1-8x4x1_CU-3_emu_Ctrl.aocx", "k_SIMD-1-8x4x1_emu_Ctrl.aocx"],
        )
