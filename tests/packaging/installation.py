"""A test case that has libctrl as a user has it: installed, far from the checkout.

CTRL_TEST_BUILD is a build tree to install from, or an installation to copy.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CTRL_TEST_BUILD"]).resolve()
CMAKE = os.environ.get("CTRL_TEST_CMAKE", "cmake")
LIBDIR = os.environ.get("CTRL_TEST_LIBDIR", "lib")

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
BLEND_OUTPUT = "2\n4\n6\n"


class InstalledTest(unittest.TestCase):
    """Installs once for the class, then moves the result, so that no test can rest on its place."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="ctrl-")
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.prefix = cls.scratch / "moved"
        cls.lib = cls.prefix / LIBDIR

        hidden = ("LD_LIBRARY_PATH", "CTRL_BACKEND_PATH", "CTRL_DEVICE", "DESTDIR")
        cls.environment = {name: text for name, text in os.environ.items() if name not in hidden}
        cls.environment["PKG_CONFIG_PATH"] = str(cls.lib / "pkgconfig")

        if (BUILD / "CMakeCache.txt").exists():
            cls.output_of(CMAKE, "--install", BUILD, "--prefix", cls.scratch / "first")
            (cls.scratch / "first").rename(cls.prefix)
        else:
            shutil.copytree(BUILD, cls.prefix, symlinks=True)

    @classmethod
    def attempt(cls, *command, stdout=subprocess.PIPE, **variables):
        return subprocess.run(
            command,
            cwd=cls.scratch,
            env=cls.environment | variables,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=300,
        )

    @classmethod
    def output_of(cls, *command, **variables):
        result = cls.attempt(*command, **variables)
        if result.returncode != 0:
            line = shlex.join(map(str, command))
            raise AssertionError(f"{line}: {result.returncode}\n{result.stdout}{result.stderr}")
        return result.stdout

    @classmethod
    def pkg_config(cls, *options, package="ctrl"):
        return shlex.split(cls.output_of("pkg-config", *options, package))

    @classmethod
    def build_program(cls, source):
        """Builds a C or C++ file with the command that the README gives."""
        compiler = ["cc", "-std=c99"] if source.suffix == ".c" else ["c++", "-std=c++17"]
        program = cls.scratch / source.stem
        package = "ctrl-mpi" if "<ctrl/mpi.h>" in source.read_text() else "ctrl"
        flags = cls.pkg_config("--cflags", "--libs", package=package)
        cls.output_of(*compiler, "-O2", *WARNINGS, source, *flags, "-o", program)
        return program
