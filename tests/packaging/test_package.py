"""Programs and plugins build against a moved installation, and run from it."""

import json
import shutil
from pathlib import Path

from installation import BLEND_OUTPUT, BUILD, CMAKE, SOURCE, InstalledTest


class Package(InstalledTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.blend_source = Path(shutil.copy(SOURCE / "examples/blend.c", cls.scratch))
        cls.blend = cls.build_program(cls.blend_source)
        cls.ctrl = cls.prefix / "bin/ctrl"

    def copy_project(self, folder):
        return shutil.copytree(SOURCE / folder, self.scratch / Path(folder).name)

    def build_project(self, project):
        build = project / "build"
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        self.output_of(CMAKE, "-S", project, "-B", build, *options)
        self.output_of(CMAKE, "--build", build)
        return build

    def devices(self, **variables):
        listed = json.loads(self.output_of(self.ctrl, "devices", "--json", **variables))
        return {device["name"]: device for device in listed}

    def test_pkg_config_program_runs_on_the_default_device_and_on_the_cpu(self):
        self.assertEqual(self.output_of(self.blend), BLEND_OUTPUT)
        self.assertEqual(self.output_of(self.blend, CTRL_DEVICE="cpu"), BLEND_OUTPUT)

    def test_cmake_program_gets_the_flags_of_pkg_config_and_runs(self):
        project = self.copy_project("tests/packaging/consumer")
        shutil.copy(self.blend_source, project)
        build = self.build_project(project)
        self.assertEqual(self.output_of(build / "blend"), BLEND_OUTPUT)

        flags = self.pkg_config("--cflags-only-other")
        self.assertIn("-fno-math-errno", flags)
        [compilation] = json.loads((build / "compile_commands.json").read_text())
        self.assertLessEqual(set(flags), set(compilation["command"].split()))

    def test_plugin_builds_against_the_package_alone(self):
        build = self.build_project(self.copy_project("tests/mock_backend"))
        [plugin] = build.rglob("libctrl-mock.so")
        path = str(plugin.parent)
        self.assertNotIn("mock:0", self.devices())
        self.assertIn("model", self.devices(CTRL_BACKEND_PATH=path)["mock:0"])
        output = self.output_of(self.blend, CTRL_DEVICE="mock:0", CTRL_BACKEND_PATH=path)
        self.assertEqual(output, BLEND_OUTPUT)

    def test_every_header_is_installed(self):
        def headers(root):
            return {path.relative_to(root) for path in (root / "include").rglob("*")}

        self.assertEqual(headers(self.prefix), headers(SOURCE))

    def test_package_files_name_no_folder_of_the_build(self):
        files = [*self.lib.glob("cmake/ctrl/*"), self.lib / "pkgconfig/ctrl.pc"]
        self.assertGreater(len(files), 3)
        for file in files:
            for folder in (SOURCE, BUILD, self.scratch, "/usr/include"):
                self.assertNotIn(f"{folder}", file.read_text(), file)

    def test_library_links_no_device_api(self):
        libraries = self.output_of("ldd", self.lib / "libctrl.so")
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, "(?i)lib(cuda|cublas|nvrtc|opencl|mpi)")

    def test_commands_load_the_moved_library(self):
        for command in (self.prefix / "bin").glob("ctrl*"):
            with self.subTest(command.name):
                self.assertNotIn(str(BUILD), self.output_of("ldd", command))
                self.assertIn("--help", self.output_of(command, "--help"))
                version = self.pkg_config("--modversion")[0]
                self.assertIn(version, self.output_of(command, "--version"))

    def test_benchmarks_find_their_baselines(self):
        if not (BUILD / "libexec/ctrl/ctrl-baseline-openmp").exists():
            self.skipTest("the OpenMP baseline is not built")
        bench = self.prefix / "bin/ctrl-bench"
        report = json.loads(self.output_of(bench, "compare", "C3", "--quick", "--json"))
        statuses = {peer["status"] for row in report["results"] for peer in row["peers"]}
        self.assertEqual(statuses, {"measured"})

    def test_devices_are_listed_by_names_that_open(self):
        table = self.output_of(self.ctrl, "devices")
        devices = self.devices()
        self.assertTrue(devices["cpu"]["shares_host_memory"])
        fields = {"name", "model", "memory", "units", "emulator", "shares_host_memory"}
        for name, device in devices.items():
            with self.subTest(name):
                self.assertRegex(table, f"(?m)^{name} ")
                if "problem" in device:
                    self.assertEqual(set(device), {"name", "problem"})
                    self.assertIn(device["problem"], table)
                else:
                    self.assertEqual(set(device), fields)
                    self.assertGreater(device["memory"], 0)
                    self.assertGreater(device["units"], 0)

    def test_broken_plugin_is_reported_and_costs_only_itself(self):
        folder = self.scratch / "broken"
        folder.mkdir()
        (folder / "libctrl-broken.so").write_text("not a library")
        devices = self.devices(CTRL_BACKEND_PATH=str(folder))
        self.assertIn("libctrl-broken.so", devices["broken"]["problem"])
        self.assertEqual(self.output_of(self.blend, CTRL_BACKEND_PATH=str(folder)), BLEND_OUTPUT)

    def test_command_names_a_wrong_argument(self):
        for arguments in (["devises"], ["devices", "--jason"]):
            result = self.attempt(self.ctrl, *arguments)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(arguments[-1], result.stderr)

    def test_command_alone_fails_with_its_usage(self):
        result = self.attempt(self.ctrl)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("devices", result.stderr)

    def test_command_fails_if_it_cannot_write(self):
        with open("/dev/full", "w") as full:
            result = self.attempt(self.ctrl, "devices", stdout=full)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("cannot write", result.stderr)
