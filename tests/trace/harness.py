"""What the tests of tracing share. CTRL_TEST_BIN names the folder of the built programs."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["CTRL_TEST_BIN"]).resolve()


class TraceTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.file = self.scratch / "run.json"

    def options(self, **settings):
        environment = {**os.environ, "CTRL_TRACE": str(self.file), **settings}
        return {"cwd": self.scratch, "env": environment, "encoding": "utf-8", "errors": "replace"}

    def call(self, program, *arguments, status=0, **settings):
        command = [BIN / program, *map(str, arguments)]
        result = subprocess.run(
            command, capture_output=True, timeout=300, **self.options(**settings)
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result
