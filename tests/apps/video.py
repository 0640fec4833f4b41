"""Clips to filter, and what they should become according to this file and to ffmpeg."""

import math
import os
import random
import shutil
import subprocess
import unittest
from dataclasses import dataclass, replace
from pathlib import Path

from harness import shared_data

Size = tuple[int, int]  # width, height


def sizes_420(width: int, height: int) -> list[Size]:
    return [(width, height)] + [((width + 1) // 2, (height + 1) // 2)] * 2


def noise(size: Size, generator: random.Random) -> bytes:
    """Bands of ever stronger noise, so that gradients cover the range and also saturate."""
    width, height = size
    bands = [bytes(value % top for value in range(256)) for top in (4, 16, 40, 80, 256)]
    return b"".join(
        generator.randbytes(width).translate(bands[row // 3 % len(bands)]) for row in range(height)
    )


def sobel(plane: bytes, size: Size, threshold: int | None) -> bytes:
    width, height = size
    result = bytearray(len(plane))
    for row in range(1, height - 1):
        for at in range(row * width + 1, (row + 1) * width - 1):
            (a, b, c), (d, _, f), (g, h, i) = (
                plane[middle - 1 : middle + 2] for middle in (at - width, at, at + width)
            )
            square = (c + 2 * f + i - a - 2 * d - g) ** 2 + (g + 2 * h + i - a - 2 * b - c) ** 2
            if threshold is None:
                result[at] = min(255, math.isqrt(square))
            elif square > threshold**2:
                result[at] = 255
    return bytes(result)


def clear_border(plane: bytes, size: Size) -> bytes:
    width, height = size
    result = bytearray(plane)
    result[:width] = result[-width:] = bytes(width)
    result[::width] = result[width - 1 :: width] = bytes(height)
    return bytes(result)


@dataclass(frozen=True)
class Clip:
    header: str
    sizes: list[Size]
    frames: list[list[bytes]]

    @staticmethod
    def seeded(sizes: list[Size], count: int, fields: str = "F25:1") -> "Clip":
        generator = random.Random(5)
        frames = [[noise(size, generator) for size in sizes] for _ in range(count)]
        return Clip(f"YUV4MPEG2 W{sizes[0][0]} H{sizes[0][1]} {fields}", sizes, frames)

    @staticmethod
    def parse(y4m: bytes, sizes: list[Size]) -> "Clip":
        position = y4m.index(b"\n") + 1
        clip = Clip(y4m[: position - 1].decode(), sizes, [])
        while position < len(y4m):
            position = y4m.index(b"\n", position) + 1
            clip.frames.append([])
            for width, height in sizes:
                clip.frames[-1].append(y4m[position : position + width * height])
                position += width * height
        return clip

    def filtered(self, threshold: int | None = None) -> "Clip":
        frames = [
            [sobel(plane, size, threshold) for plane, size in zip(frame, self.sizes, strict=True)]
            for frame in self.frames
        ]
        return replace(self, frames=frames)

    def without_borders(self) -> "Clip":
        return replace(self, frames=[list(map(clear_border, f, self.sizes)) for f in self.frames])

    def repeated(self, times: int) -> "Clip":
        return replace(self, frames=self.frames * times)

    def raw(self) -> bytes:
        return b"".join(plane for frame in self.frames for plane in frame)

    def y4m(self, parameters: str = "") -> bytes:
        """`parameters` follows each FRAME, with the frame's number in place of any {}."""
        return f"{self.header}\n".encode() + b"".join(
            f"FRAME{parameters.format(number)}\n".encode() + b"".join(frame)
            for number, frame in enumerate(self.frames)
        )


def known_clip(name: str) -> Clip:
    if name == "small":
        return Clip.parse(shared_data("video/small_input.y4m").read_bytes(), sizes_420(64, 64))
    return Clip.seeded(sizes_420(1920, 1080), 3)


def run_ffmpeg(clip: Clip) -> bytes:
    arguments = ["ffmpeg", "-v", "error", "-i", "-", "-vf", "sobel", "-f", "yuv4mpegpipe", "-"]
    return subprocess.run(arguments, input=clip.y4m(), stdout=subprocess.PIPE, check=True).stdout


def prepare_ffmpeg_outputs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("1080p", "small"):
        try:
            (folder / f"{name}.y4m").write_bytes(run_ffmpeg(known_clip(name)))
        except unittest.SkipTest as reason:
            print(f"skipped the {name} clip: {reason}")


def ffmpeg_result(name: str, clip: Clip) -> Clip:
    """ffmpeg's result for known_clip(name), with the clip's own header and our zero border."""
    if folder := os.environ.get("CTRL_TEST_FFMPEG_OUTPUTS"):
        output = (Path(folder) / f"{name}.y4m").read_bytes()
    elif shutil.which("ffmpeg"):
        output = run_ffmpeg(clip)
    else:
        raise unittest.SkipTest("there is no ffmpeg, and no --ffmpeg-outputs")
    return replace(Clip.parse(output, clip.sizes), header=clip.header).without_borders()
