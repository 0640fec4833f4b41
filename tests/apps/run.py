#!/usr/bin/env python3
"""Tests the ctrl-bench of a build tree, on every device present and under both policies."""

import argparse
import os
import sys
import unittest
from pathlib import Path

import video


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build tree")
    parser.add_argument("--device", action="append", help="test only this one; may be repeated")
    parser.add_argument("--ffmpeg-outputs", type=Path, help="a folder that --prepare has filled")
    parser.add_argument(
        "--prepare",
        type=Path,
        metavar="FOLDER",
        help="only write ffmpeg's outputs there, for a machine that has no ffmpeg",
    )
    parser.add_argument(
        "-k", dest="pattern", default="", help="run the tests with this in the name"
    )
    options = parser.parse_args()

    if options.prepare:
        video.prepare_ffmpeg_outputs(options.prepare)
        return 0
    os.environ["CTRL_TEST_BUILD"] = str(options.build.resolve())
    if options.device:
        os.environ["CTRL_TEST_DEVICES"] = ",".join(options.device)
    if options.ffmpeg_outputs:
        os.environ["CTRL_TEST_FFMPEG_OUTPUTS"] = str(options.ffmpeg_outputs.resolve())
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{options.pattern}*"]
    result = unittest.TextTestRunner(verbosity=2).run(loader.discover(str(Path(__file__).parent)))
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
