"""Runs ctrl-bench as a user does. run.py passes the settings in the environment."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

TIMEOUT = 300


def build_tree() -> Path:
    return Path(os.environ["CTRL_TEST_BUILD"])


def shared_data(name: str) -> Path:
    if not os.environ.get("CTRL_TEST_DATA"):
        raise unittest.SkipTest("CTRL_TEST_DATA is not set")
    return Path(os.environ["CTRL_TEST_DATA"]).resolve() / name


@functools.cache
def environment() -> dict[str, str]:
    """The default device is the CPU, and the test plugin is visible if it was built."""
    settings = {**os.environ, "CTRL_DEVICE": "cpu"}
    for folder in build_tree().glob("lib*/ctrl-mock"):
        settings["CTRL_BACKEND_PATH"] = str(folder)
    return settings


@functools.cache
def devices() -> list[str]:
    if chosen := os.environ.get("CTRL_TEST_DEVICES"):
        return chosen.split(",")
    listing = subprocess.check_output(
        [build_tree() / "bin" / "ctrl", "devices", "--json"], env=environment(), timeout=TIMEOUT
    )
    return [device["name"] for device in json.loads(listing) if not device.get("problem")]


def configurations() -> list[list[str]]:
    """The options for each device under each policy."""
    return [["--device", d, "--policy", p] for d in devices() for p in ("sync", "async")]


def command(*arguments: object) -> list[str]:
    return [str(build_tree() / "bin" / "ctrl-bench"), *map(str, arguments)]


class BenchTest(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="ctrl-apps-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.settings = dict(environment())

    def some_device(self, backend: str) -> str:
        if f"{backend}:0" not in devices():
            self.skipTest(f"there is no {backend} device")
        return f"{backend}:0"

    def write(self, name: str, content: bytes | str) -> str:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def values(self, name: str) -> list[float]:
        """Of a file of `index<TAB>value` lines."""
        lines = [line.split(b"\t") for line in self.read(name).splitlines()]
        self.assertEqual([int(index) for index, _ in lines], list(range(len(lines))))
        return [float(value) for _, value in lines]

    def files(self) -> list[str]:
        return sorted(os.listdir(self.folder))

    def start(self, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            command(*arguments), cwd=self.folder, env=self.settings, **{**streams, **options}
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def succeed(self, *arguments: object, feed: bytes = b"", **options: Any) -> bytes:
        """Returns standard output."""
        process = self.start(*arguments, **options)
        output, errors = process.communicate(feed, TIMEOUT)
        self.assertEqual(process.returncode, 0, errors.decode(errors="replace"))
        return output

    def report(self, *arguments: object) -> Any:
        return json.loads(self.succeed(*arguments, "--json"))

    def refuse(self, message: str, *arguments: object, **options: Any) -> None:
        """The command ends with an error that matches `message`, and leaves no file behind."""
        before = self.files()
        process = self.start(*arguments, **options)
        _, errors = process.communicate(b"", TIMEOUT)
        self.assertRegex(errors.decode(), message)
        self.assertGreater(process.returncode, 0)
        self.assertEqual(self.files(), before)

    def assert_same_bytes(self, found: bytes, expected: bytes) -> None:
        self.assertEqual(len(found), len(expected))
        if found != expected:
            at = next(i for i in range(len(found)) if found[i] != expected[i])
            self.fail(f"byte {at} is {found[at]}, and should be {expected[at]}")
