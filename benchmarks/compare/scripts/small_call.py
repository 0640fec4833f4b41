#!/usr/bin/env python3
"""Both sides of row P1, as the baseline `ctrl-baseline-python LIBRARY CORES LENGTH CALLS`.

It speaks the messages of baselines/common/channel.hpp. Its input is the description's path and the
device's name, a line each.
"""

import socket
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

UNAVAILABLE = 77
SIZE = struct.Struct("N")

Add = Callable[[Any, Any], Any]


def give_up(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(UNAVAILABLE)


try:
    import numpy as np

    import ctrl
except ImportError as error:
    give_up(f"{error}: pip install this checkout for the python3 on PATH")


def with_pyopencl(description: Path, name: str, size: int, tuned: bool) -> dict[str, Add]:
    """The ways in which an expert might write it, which each wait once; or the short way."""
    try:
        import pyopencl as cl
        from pyopencl.array import to_device
    except ImportError:
        give_up("PyOpenCL is not installed")
    model = next(device.model for device in ctrl.devices() if device.name == name)
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    device = next((device for device in devices if device.name.strip() == model), None)
    context = cl.Context([device or give_up(f"PyOpenCL does not find {model}")])
    queue = cl.CommandQueue(context)
    if not tuned:
        return {"": lambda a, b: (to_device(queue, a) + to_device(queue, b)).get()}

    program = cl.Program(context, description.with_suffix(".cl").read_text()).build()
    flags = cl.mem_flags
    on_a, on_b, on_c = (cl.Buffer(context, flags.READ_WRITE, size) for _ in range(3))
    bound, unbound = cl.Kernel(program, "add"), cl.Kernel(program, "add")
    bound.set_args(on_a, on_b, on_c)

    def kept_buffers(a: Any, b: Any) -> Any:
        c = np.empty_like(a)
        # Dropping the event of a copy from the host would wait for it.
        copies = (
            cl.enqueue_copy(queue, on_a, a, is_blocking=False),
            cl.enqueue_copy(queue, on_b, b, is_blocking=False),
        )
        cl.enqueue_nd_range_kernel(queue, bound, a.shape, None)
        cl.enqueue_copy(queue, c, on_c)
        del copies
        return c

    def new_buffers(how: int) -> Add:
        def add(a: Any, b: Any) -> Any:
            c = np.empty_like(a)
            from_a, from_b = cl.Buffer(context, how, 0, a), cl.Buffer(context, how, 0, b)
            unbound(queue, a.shape, None, from_a, from_b, on_c)
            cl.enqueue_copy(queue, c, on_c)
            return c

        return add

    return {
        "kept buffers": kept_buffers,
        "COPY_HOST_PTR": new_buffers(flags.READ_ONLY | flags.COPY_HOST_PTR),
        "USE_HOST_PTR": new_buffers(flags.READ_ONLY | flags.USE_HOST_PTR),
    }


def main() -> None:
    library, _, length, calls = sys.argv[1:]
    channel = socket.socket(fileno=0).makefile("rwb")

    def receive() -> str | None:
        header = channel.read(SIZE.size)
        return channel.read(SIZE.unpack(header)[0]).decode() if header else None

    def send(message: bytes) -> None:
        channel.write(SIZE.pack(len(message)) + message)
        channel.flush()

    def run(add: Add) -> tuple[float, Any]:
        start = time.perf_counter()
        for _ in range(int(calls)):
            c = add(a, b)
        return time.perf_counter() - start, c

    description, device = (receive() or "").splitlines()
    i = np.arange(int(length), dtype=np.float32)
    a, b = i % 4096, 0.5 * (i % 1024)
    ways: dict[str, Add] = (
        {"": ctrl.load(description, device)}
        if library == "ctrl"
        else with_pyopencl(Path(description), device, a.nbytes, library == "pyopencl")
    )
    fastest = min(ways, key=lambda way: min(run(ways[way])[0] for _ in range(2)))
    send(fastest.encode())

    c = np.empty(0)
    while request := receive():
        if request == "run":
            seconds, c = run(ways[fastest])
            send(struct.pack("d", seconds))
        else:
            send(c.astype(np.float64).tobytes())


if __name__ == "__main__":
    main()
