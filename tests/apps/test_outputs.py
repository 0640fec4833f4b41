"""Output files appear whole or not at all, and other kinds of output behave as in a shell."""

import os
import resource
import signal
import stat
import subprocess

from harness import TIMEOUT, BenchTest
from video import Clip, sizes_420

CLIP = Clip.seeded(sizes_420(64, 48), 6)
EXPECTED = CLIP.filtered().y4m()
FILTER_TO = ("sobel", "--input", "in.y4m", "--output")
HOTSPOT = ("hotspot", "--rows", 64, "--cols", 64, "--steps", 1)


def limit_file_size() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))


class Outputs(BenchTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in.y4m", CLIP.y4m())

    def need_nameless_files(self) -> None:
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no O_TMPFILE")

    def test_replaced_file_keeps_its_permissions(self) -> None:
        path = self.folder / self.write("out", "old")
        path.chmod(0o640)
        self.succeed(*FILTER_TO, "out")
        self.assertEqual(self.read("out"), EXPECTED)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)
        self.assertEqual(self.files(), ["in.y4m", "out"])

    def test_symbolic_link_is_followed(self) -> None:
        (self.folder / "link").symlink_to("target")
        for state in ("dangling", "to a file"):
            with self.subTest(state):
                self.succeed(*FILTER_TO, "link")
                self.assertTrue((self.folder / "link").is_symlink())
                self.assertEqual(self.read("target"), EXPECTED)
                self.write("target", "old")

    def test_fifo_is_written_through(self) -> None:
        os.mkfifo(self.folder / "fifo")
        with subprocess.Popen(["cat", "fifo"], cwd=self.folder, stdout=subprocess.PIPE) as reader:
            try:
                self.succeed(*FILTER_TO, "fifo")
                self.assertEqual(reader.communicate(timeout=TIMEOUT)[0], EXPECTED)
            finally:
                reader.kill()

    def test_open_descriptor_is_written_through(self) -> None:
        with (self.folder / "out").open("w+b") as file:
            self.succeed(*FILTER_TO, f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            file.seek(0)
            self.assertEqual(file.read(), EXPECTED)

    def test_standard_output_by_name_holds_only_the_data(self) -> None:
        with (self.folder / self.write("out", "old")).open("ab") as file:
            self.succeed(*FILTER_TO, "/dev/stdout", stdout=file)
        self.assertEqual(self.read("out"), b"old" + EXPECTED)
        self.refuse("--json would both go to standard output", *FILTER_TO, "-", "--json")

    def test_null_device(self) -> None:
        self.assertEqual(self.report(*FILTER_TO, "/dev/null")["frames"], len(CLIP.frames))

    def test_impossible_paths(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        self.refuse("absent/out: cannot create: No such file", *FILTER_TO, "absent/out")
        self.refuse(r"\.: cannot create: Is a directory", *FILTER_TO, ".")
        self.refuse("loop: cannot create: Too many levels", *FILTER_TO, "loop")
        self.refuse("name the same file", *HOTSPOT, "--output", "out", "--image", "./out")

    def test_full_device(self) -> None:
        message = "/dev/full: cannot write: No space left"
        self.refuse(message, *FILTER_TO, "/dev/full")
        self.refuse(message, *HOTSPOT, "--output", "/dev/full", "--image", "map.png")
        self.refuse(message, *HOTSPOT, "--output", "out", "--image", "/dev/full")
        with open("/dev/full", "wb") as full:
            self.refuse("cannot write standard output", *HOTSPOT, "--json", stdout=full)

    def test_closed_pipe(self) -> None:
        read_end, write_end = os.pipe()
        os.close(read_end)
        with os.fdopen(write_end, "wb") as pipe:
            self.refuse("standard output: cannot write: Broken pipe", *FILTER_TO, "-", stdout=pipe)

    def test_write_that_fails_part_way_keeps_the_old_file(self) -> None:
        self.need_nameless_files()
        self.write("out", "old")
        for arguments in (FILTER_TO, (*HOTSPOT, "--output")):
            for policy in ("sync", "async"):
                with self.subTest(arguments[0], policy=policy):
                    message = "out: cannot write: File too large"
                    self.refuse(
                        message, *arguments, "out", "--policy", policy, preexec_fn=limit_file_size
                    )
                    self.assertEqual(self.read("out"), b"old")

    def test_signal_leaves_nothing(self) -> None:
        self.need_nameless_files()
        for number in (signal.SIGTERM, signal.SIGKILL):
            process = self.start("sobel", "--input", "-", "--output", "out")
            assert process.stdin
            # Far more than a pipe holds, so frames have been written by the time this returns.
            process.stdin.write(CLIP.repeated(100).y4m())
            process.stdin.flush()
            process.send_signal(number)
            self.assertEqual(process.wait(TIMEOUT), -number)
            self.assertEqual(self.files(), ["in.y4m"])
