"""Kernels on CPUs, GPUs and FPGAs, from Python.

`load` gives a described kernel as a function of arrays. `open` gives a controller, which runs
kernels from `kernel`, and Python functions, on tiles whose data it moves.
"""

import atexit
import sys

from ctrl import _core, streams
from ctrl._core import (
    IN,
    IO,
    OUT,
    CallTimes,
    CompileError,
    Controller,
    Device,
    DeviceError,
    Error,
    Function,
    Kernel,
    TaskError,
    Tile,
    Traffic,
    Use,
    __version__,
    devices,
    kernel,
    load,
    native_kernel,
    tile,
    wrap,
    zeros,
)
from ctrl._core import open as open
from ctrl._structs import struct, typedef

from_dlpack = wrap

# `open` is left out, since `from ctrl import *` would hide Python's own.
__all__ = [
    "IN",
    "IO",
    "OUT",
    "CallTimes",
    "CompileError",
    "Controller",
    "Device",
    "DeviceError",
    "Error",
    "Function",
    "Kernel",
    "TaskError",
    "Tile",
    "Traffic",
    "Use",
    "__version__",
    "devices",
    "from_dlpack",
    "kernel",
    "load",
    "native_kernel",
    "streams",
    "struct",
    "tile",
    "typedef",
    "wrap",
    "zeros",
]


@atexit.register
def _finish() -> None:
    interactive = hasattr(sys, "ps1")
    interrupted = getattr(sys, "last_type", None) is KeyboardInterrupt and not interactive
    _core.finish_tasks(_core.finish_wraps, interrupted)
