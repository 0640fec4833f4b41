#!/usr/bin/env python3
"""Tests the rows of `ctrl-bench compare` that use OpenCL. Usage: test_rows.py BUILD_TREE"""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

BENCH = Path(sys.argv.pop(1)) / "bin/ctrl-bench"


class RowsTest(unittest.TestCase):
    def results(self, row, **settings):
        done = subprocess.run(
            [BENCH, "compare", row, "--quick", "--repeats", "1", "--json"],
            env={**os.environ, **settings},
            capture_output=True,
            text=True,
            timeout=500,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        results = json.loads(done.stdout)["results"]
        if results[0]["status"] == "skipped":
            self.skipTest(results[0]["reason"])
        return results

    def test_both_sides_of_each_application_and_policy_are_checked(self):
        cases = [entry for entry in self.results("O1") if "opencl:0" in entry["case"]]
        self.assertEqual(len(cases), 6)
        for entry in cases:
            self.assertEqual(entry["status"], "measured")
            self.assertEqual(entry["peers"][0]["status"], "measured")

    def test_overlap_is_the_share_of_the_synchronous_time_that_is_saved(self):
        tables = self.results("Controllers")
        names = [table["case"].split()[0].rstrip(",") for table in tables[:3]]
        self.assertEqual(names, ["Hotspot", "MatPow", "Sobel"])
        for line in (line for table in tables for line in table["lines"]):
            self.assertAlmostEqual(line["overlap %"], 100 * (1 - line["async s"] / line["sync s"]))

    def test_code_is_counted_with_no_driver(self):
        tables = self.results("L1", OCL_ICD_VENDORS=os.devnull)
        self.assertEqual(len(tables), 3)
        for table in tables:
            ours, asynchronous, _ = table["lines"]
            ratio = ours["lines"] / asynchronous["lines"]
            self.assertIn(f"{ratio:.2f} of the lines", ours["note"])


if __name__ == "__main__":
    unittest.main()
