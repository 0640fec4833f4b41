#!/usr/bin/env python3
"""Tests what `ctrl devices` makes of the OpenCL drivers. Usage: test_drivers.py BUILD_TREE"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CTRL = Path(sys.argv.pop(1)) / "bin/ctrl"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


class DriversTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.vendors = Path(folder.name)
        (self.vendors / "absent.icd").write_text("libno-such-driver.so\n")
        (self.vendors / "foreign.icd").write_text("libm.so.6\n")

    def devices(self, **settings):
        environment = {**os.environ, "OCL_ICD_VENDORS": str(self.vendors), **settings}
        return subprocess.check_output([CTRL, "devices"], env=environment, text=True, timeout=60)

    def test_with_no_working_driver_the_reason_is_given(self):
        listing = self.devices()
        self.assertIn("no installed OpenCL driver offers a GPU or CPU", listing)
        self.assertRegex(listing, r"(?m)^cpu\b")

    @unittest.skipUnless(POCL.exists(), "PoCL is not installed")
    def test_a_broken_driver_costs_only_its_own_devices(self):
        shutil.copy(POCL, self.vendors)
        self.assertIn("opencl:0", self.devices())

    def test_a_mistyped_setting_is_named(self):
        self.assertIn("CTRL_OPENCL_MEMORY is 'cpoy'", self.devices(CTRL_OPENCL_MEMORY="cpoy"))


if __name__ == "__main__":
    unittest.main()
