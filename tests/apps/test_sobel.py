"""ctrl-bench sobel."""

import json
import re
from pathlib import Path

from harness import BenchTest, configurations
from video import Clip, ffmpeg_result, known_clip, sizes_420

PIPE = ("sobel", "--input", "-", "--output", "-")
FILES = ("sobel", "--input", "in.y4m", "--output", "out.y4m")


class Results(BenchTest):
    def check_against_ffmpeg(self, name: str) -> None:
        # Repeats make the clip longer than the number of frames in flight.
        clip = known_clip(name)
        expected = ffmpeg_result(name, clip).repeated(2).y4m()
        self.write("in.y4m", clip.repeated(2).y4m())
        for options in configurations():
            with self.subTest(options):
                report = self.report(*FILES, *options)
                self.assertEqual(report["frames"], 2 * len(clip.frames))
                self.assert_same_bytes(self.read("out.y4m"), expected)

    def test_real_clip_equals_ffmpeg(self) -> None:
        self.check_against_ffmpeg("small")

    def test_1080p_equals_ffmpeg(self) -> None:
        self.check_against_ffmpeg("1080p")

    def test_odd_size_through_pipes_with_and_without_a_threshold(self) -> None:
        clip = Clip.seeded(sizes_420(131, 17), 9)
        for threshold in (None, 100):
            expected = clip.filtered(threshold).y4m()
            extra = ["--threshold", threshold] if threshold else []
            for options in configurations():
                with self.subTest(options, threshold=threshold):
                    found = self.succeed(*PIPE, "--verify", *extra, *options, feed=clip.y4m())
                    self.assert_same_bytes(found, expected)

    def test_seeded_clip_is_the_same_everywhere(self) -> None:
        seeded = ("sobel", "--width", 322, "--height", 99, "--frames", 30, "--output", "-")
        first = self.succeed(*seeded)
        frames = Clip.parse(first, sizes_420(322, 99)).frames
        self.assertEqual(len(frames), 30)
        self.assertNotEqual(frames[0], frames[1])
        for options in configurations():
            with self.subTest(options):
                self.assert_same_bytes(self.succeed(*seeded, "--verify", *options), first)

    def test_threshold_is_strict(self) -> None:
        # The one inner pixel has gx = 12 and gy = 16, so a gradient of exactly 20.
        header = b"YUV4MPEG2 W3 H3 Cmono\nFRAME\n"
        clip = header + bytes([0, 0, 0, 0, 0, 6, 0, 8, 0])
        for threshold, pixel in ((0, 255), (19, 255), (20, 0), (32767, 0)):
            found = self.succeed(*PIPE, "--threshold", threshold, "--verify", feed=clip)
            self.assertEqual(found, header + bytes([0, 0, 0, 0, pixel, 0, 0, 0, 0]))


class Formats(BenchTest):
    def test_colour_spaces(self) -> None:
        luma = (13, 9)
        chroma = {
            "": [(7, 5)] * 2,
            "C420": [(7, 5)] * 2,
            "C420jpeg XYSCSS=420JPEG": [(7, 5)] * 2,
            "It A128:117 C420mpeg2": [(7, 5)] * 2,
            "C420paldv\r": [(7, 5)] * 2,
            "C411": [(4, 9)] * 2,
            "C422": [(7, 9)] * 2,
            "XYSCSS=422": [(7, 9)] * 2,
            "C444 XCOLORRANGE=FULL": [luma] * 2,
            "C444alpha": [luma] * 3,
            "Cmono": [],
        }
        for fields, sizes in chroma.items():
            with self.subTest(fields):
                clip = Clip.seeded([luma, *sizes], 2, fields)
                self.assertEqual(self.succeed(*PIPE, feed=clip.y4m()), clip.filtered().y4m())

    def test_each_frame_keeps_its_parameters(self) -> None:
        clip = Clip.seeded(sizes_420(8, 8), 20)
        found = self.succeed(*PIPE, feed=clip.y4m(" Itpp XN={}"))
        self.assertEqual(found, clip.filtered().y4m(" Itpp XN={}"))

    def test_raw_frames_down_to_one_pixel(self) -> None:
        for width, height in ((1, 1), (2, 7), (7, 2), (3, 3), (33, 10)):
            with self.subTest(width=width, height=height):
                clip = Clip.seeded(sizes_420(width, height), 6)
                found = self.succeed(*PIPE, "--width", width, "--height", height, feed=clip.raw())
                self.assertEqual(found, clip.filtered().raw())

    def test_frames_stops_early(self) -> None:
        found = self.succeed(*PIPE, "--frames", 2, feed=Clip.seeded(sizes_420(8, 8), 5).y4m())
        self.assertEqual(found, Clip.seeded(sizes_420(8, 8), 2).filtered().y4m())

    def test_output_may_replace_the_input(self) -> None:
        clip = Clip.seeded(sizes_420(8, 8), 5)
        self.succeed("sobel", "--input", self.write("clip", clip.y4m()), "--output", "clip")
        self.assertEqual(self.read("clip"), clip.filtered().y4m())

    def test_memory_does_not_grow_with_the_clip(self) -> None:
        process = self.start(
            "sobel",
            "--input",
            "-",
            "--output",
            "/dev/null",
            "--width",
            640,
            "--height",
            480,
            "--json",
        )
        assert process.stdin
        frame = bytes(640 * 480 * 3 // 2)
        resident_kib = []
        for count in (50, 400):
            for _ in range(count):
                process.stdin.write(frame)
            status = Path(f"/proc/{process.pid}/status").read_text()
            resident_kib.append(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]))
        self.assertEqual(json.loads(process.communicate()[0])["frames"], 450)
        self.assertLess(resident_kib[1] - resident_kib[0], 20 * len(frame) // 1024)


class BadInput(BenchTest):
    def test_damaged_y4m(self) -> None:
        good = Clip.seeded(sizes_420(8, 8), 6).y4m()
        cases = {
            "is empty": b"",
            "is not Y4M.*--width": b"\x00\x00\x00 ftypisom",
            "ends inside the header": b"YUV4MPEG2 W8 H8",
            "the header is longer than": b"YUV4MPEG2 " + b"X" * 5000,
            "has a header and no frames": b"YUV4MPEG2 W8 H8\n",
            "in the header, it gives no height": b"YUV4MPEG2 W8\nFRAME\n",
            "in the header, the width 'W0'": b"YUV4MPEG2 W0 H8\nFRAME\n",
            "in the header, the width 'W8x'": b"YUV4MPEG2 W8x H8\nFRAME\n",
            "in the header, the height 'H-8'": b"YUV4MPEG2 W8 H-8\nFRAME\n",
            "in the header, the height 'H9+'.* 32768": b"YUV4MPEG2 W8 H" + b"9" * 30 + b"\nFRAME\n",
            "in the header, the colour space '420p10'.*8-bit": b"YUV4MPEG2 W8 H8 C420p10\nFRAME\n",
            "has 36 bytes, and one frame of 9999x9999": b"YUV4MPEG2 W9999 H9999 C444\nFRAME\nabc",
            "frame 6 ends after 95 of its 96 bytes": good[:-1],
            "frame 7 does not begin with FRAME": good + b"junk",
            "frame 2 does not begin with FRAME": good.replace(b"W8", b"W6"),
            "ends inside the first line of frame 7": good + b"FRAME",
            "the first line of frame 7 is longer": good + b"FRAME " + b"X" * 300,
        }
        for message, content in cases.items():
            with self.subTest(message):
                self.write("in.y4m", content)
                self.refuse(f"in.y4m: {message}", *FILES)

    def test_short_clip_on_every_device(self) -> None:
        self.write("in.y4m", Clip.seeded(sizes_420(64, 64), 9).y4m()[:-100])
        for options in configurations():
            with self.subTest(options):
                self.refuse("in.y4m: frame 9 ends after", *FILES, *options)

    def test_wrong_size(self) -> None:
        clip = Clip.seeded(sizes_420(8, 8), 2)
        self.write("in.y4m", clip.y4m())
        self.refuse("is Y4M of 8x8, not 10x8", *FILES, "--width", 10, "--height", 8)
        self.write("in.y4m", clip.raw())
        self.refuse(
            "frame 2 ends after 72 of its 120.*--width", *FILES, "--width", 10, "--height", 8
        )
        self.refuse("--width requires --height", *FILES, "--width", 8)

    def test_unreadable_file(self) -> None:
        self.refuse("in.y4m: cannot open: No such file", *FILES)
        self.refuse(r"\.: cannot read: Is a directory", "sobel", "--input", ".")
