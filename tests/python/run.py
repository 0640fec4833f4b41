"""Builds the wheel around a build tree's libctrl, and tests it in a fresh virtual environment.

Usage: run.py BUILD_TREE [UNITTEST_ARGUMENT...], with a Python that has requirements.txt.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv[1]).resolve()
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index"]


def run(*command, **settings):
    subprocess.run(command, check=True, **settings)


def build_wheel(folder):
    prefix = BUILD / "tests/python/prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix, stdout=subprocess.DEVNULL)
    options = ["--no-build-isolation", "--config-settings", f"build-dir={BUILD}/tests/python/wheel"]
    environment = os.environ | {"CTRL_PREFIX": str(prefix)}
    run(*PIP, "wheel", *OFFLINE, *options, "-w", folder, HERE.parents[1], env=environment)
    shutil.rmtree(prefix)
    return next(folder.glob("ctrl-*.whl"))


with tempfile.TemporaryDirectory(prefix="ctrl-") as name:
    scratch = Path(name)
    python = scratch / "venv/bin/python"
    venv.create(scratch / "venv", symlinks=True)
    run(*PIP, "--python", python, "install", *OFFLINE, build_wheel(scratch))
    # NumPy and PyOpenCL are borrowed, so that the test needs no network.
    packages = next(scratch.glob("venv/lib/python*/site-packages"))
    (packages / "tools.pth").write_text(sysconfig.get_path("platlib"))

    hidden = ("LD_LIBRARY_PATH", "CTRL_BACKEND_PATH", "CTRL_DEVICE")
    environment = {name: text for name, text in os.environ.items() if name not in hidden} | {
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(HERE),
        "CTRL_TEST_BUILD": str(BUILD),
    }
    tests = sys.argv[2:] or [path.stem for path in sorted(HERE.glob("test_*.py"))]
    done = subprocess.run([python, "-B", "-m", "unittest", *tests], cwd=scratch, env=environment)
sys.exit(done.returncode)
