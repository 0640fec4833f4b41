#!/usr/bin/env python3
"""Tests that `ctrl-bench compare` runs and reports. Usage: test_compare.py BUILD_TREE"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()


class CompareTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.tree = BUILD

    def compare(self, *arguments, status=0, **settings):
        done = subprocess.run(
            [self.tree / "bin/ctrl-bench", "compare", "--quick", "--repeats", "3", *arguments],
            env={**os.environ, "TMPDIR": str(self.scratch), **settings},
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return done

    def results(self, *arguments, **settings):
        return json.loads(self.compare("--json", *arguments, **settings).stdout)["results"]

    def move_without_baselines(self):
        self.tree = self.folder / "moved"
        (self.tree / "bin").mkdir(parents=True)
        shutil.copy(BUILD / "bin/ctrl-bench", self.tree / "bin")
        library = next(BUILD.glob("lib*/libctrl.so")).parent
        (self.tree / library.name).symlink_to(library)

    def install_script(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def test_every_row_is_measured_or_says_why_not(self):
        results = self.results()
        self.assertLessEqual({"C1", "C3", "C5", "G3", "G6"}, {entry["row"] for entry in results})
        for entry in results:
            if entry["status"] == "reported":
                continue
            if entry["row"].startswith("C"):
                self.assertEqual(entry["status"], "measured")
            for side in [entry, *entry.get("peers", [])]:
                if side["status"] == "skipped":
                    self.assertTrue(side["reason"])
                    continue
                self.assertEqual(len(side["repeats"]), 3)
                self.assertEqual(side["seconds"], statistics.median(side["repeats"]))
                if side is not entry:
                    self.assertAlmostEqual(side["ratio"], side["seconds"] / entry["seconds"])
                    self.assertEqual(side["met"], side["ratio"] >= side["target"])

    def test_the_table_has_each_figure_beside_its_target(self):
        if not (BUILD / "libexec/ctrl/ctrl-baseline-openmp").exists():
            self.skipTest("the OpenMP baseline was not built")
        table = self.compare("c3").stdout
        self.assertRegex(table, r"C3 +saxpy.*\n +libctrl +[\d.]+ us/pass\n")
        self.assertRegex(table, r"OpenMP +[\d.]+ us/pass +[\d.]+x, target 0.95x: (met|missed)")
        self.assertNotIn("C1", table)

    def test_the_task_size_row_needs_no_peer(self):
        self.move_without_baselines()
        tables = self.results("C2")
        self.assertEqual(len(tables), 4)
        for table in tables[1::2]:
            notes = {line["name"]: line["note"] for line in table["lines"]}
            self.assertEqual(set(notes), {"libctrl", "StarPU", "OpenMP"})
            self.assertIn("it never", notes["libctrl"])
            self.assertEqual(notes["StarPU"], "skipped: ctrl-baseline-starpu was not built")

    def test_the_urgent_launch_gets_a_verdict(self):
        (table,) = self.results("Urgent")
        self.assertRegex(table["lines"][0]["note"], r"target within 10 ms: (met|missed)")

    def test_each_condition_gets_a_verdict(self):
        tables = self.results("Idle", "Submit", "Start", "Memory")
        self.assertEqual({table["row"] for table in tables}, {"Idle", "Submit", "Start", "Memory"})
        for table in tables:
            notes = " ".join(line.get("note", "") for line in table["lines"])
            self.assertRegex(notes, r"target under .*: (met|missed)")

    def test_the_rows_with_bounds_run_on_a_chosen_device(self):
        mock = {"CTRL_BACKEND_PATH": str(next(BUILD.glob("lib*/ctrl-mock")))}
        results = self.results("G7", "M2", "--device", "mock:0", **mock)
        results += self.results("M1", "--device", "cpu+mock:0", **mock)
        self.assertEqual([entry["row"] for entry in results], ["G7"] + ["M2"] * 2 + ["M1"] * 5)
        self.assertIn("4 MiB through 1 MiB", results[1]["case"])
        for entry in results:
            self.assertTrue(all(peer["ratio"] > 0 for peer in entry["peers"]))
        *alone, together = (peer["repeats"][0] for peer in results[3]["peers"])
        self.assertAlmostEqual(together * sum(1 / seconds for seconds in alone), 1)

    def test_missing_peers_are_skipped(self):
        self.move_without_baselines()
        chain, sobel = self.results("C1", "C5", PATH=str(self.folder))
        self.assertEqual(chain["peers"][0]["reason"], "ctrl-baseline-starpu was not built")
        self.assertEqual(sobel["peers"][0]["reason"], "ffmpeg is not installed")

    def test_a_peer_that_cannot_load_is_skipped(self):
        self.move_without_baselines()
        peer = self.tree / "libexec/ctrl/ctrl-baseline-starpu"
        self.install_script(peer, "echo cannot load libstarpu >&2; exit 127")
        peer = self.results("C1")[0]["peers"][0]
        self.assertEqual((peer["status"], peer["reason"]), ("skipped", "cannot load libstarpu"))

    def test_a_wrong_result_fails_the_run_and_gets_no_ratio(self):
        # This one copies its input, unfiltered.
        self.install_script(
            self.folder / "ffmpeg",
            'for word; do [ "$last" = -i ] && input=$word; last=$word; done; cp "$input" "$last"',
        )
        path = f"{self.folder}:{os.environ['PATH']}"
        peer = self.results("C5", status=1, PATH=path)[0]["peers"][0]
        self.assertEqual(peer["status"], "failed")
        self.assertIn("verification failed: in frame 0, row 1", peer["reason"])
        self.assertNotIn("ratio", peer)

    def test_an_unknown_row_is_refused_before_any_runs(self):
        done = self.compare("C1", "Z9", status=1)
        self.assertIn("there is no row 'Z9'; the rows are C1, ", done.stderr)
        self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
