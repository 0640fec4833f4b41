"""ctrl probe."""

import json
import subprocess
from xml.etree import ElementTree

from harness import TIMEOUT, BenchTest, build_tree, environment


class Probe(BenchTest):
    def probe(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [build_tree() / "bin" / "ctrl", "probe", *arguments],
            cwd=self.folder,
            env=environment(),
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def test_figures_and_roofline(self) -> None:
        done = self.probe(self.some_device("mock"), "--json", "--svg", "roof.svg")
        self.assertEqual(done.returncode, 0, done.stderr)
        (device,) = json.loads(done.stdout)
        self.assertEqual(device["problems"], [])
        figures = [key for key in device if key.endswith(("second", "seconds", "gflops"))]
        self.assertEqual(len(figures), 8)
        for key in figures:
            self.assertGreater(device[key], 0, key)
        intensities = {entry["name"]: entry["intensity"] for entry in device["benchmarks"]}
        self.assertAlmostEqual(intensities["himeno"], 34 / 56)
        self.assertEqual(len(intensities), 7)
        text = " ".join(ElementTree.fromstring(self.read("roof.svg")).itertext())
        for name in (*intensities, device["name"], "link", "memory"):
            self.assertIn(name, text)

    def test_absent_device(self) -> None:
        done = self.probe("cpu", "cuda:99", "--svg", "roof.svg")
        self.assertEqual((done.returncode, done.stdout, self.files()), (1, "", []))
        self.assertIn("cuda:99", done.stderr)
