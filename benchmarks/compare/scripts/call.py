"""Python's side of row P2. rows/P2.cpp says what it is given, and what it writes."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

UNAVAILABLE = 77

try:
    import numpy as np

    import ctrl
except ImportError as error:
    print(f"{error}: pip install this checkout for the python3 on PATH", file=sys.stderr)
    sys.exit(UNAVAILABLE)


def timed(call: Callable[[], Any], calls: int) -> tuple[float, Any]:
    for _ in range(3):
        result = call()
    start = time.perf_counter()
    for _ in range(calls):
        result = call()
    return (time.perf_counter() - start) / calls, result


def main() -> None:
    description, device, length, calls, figures, output, kind, rows = sys.argv[1:]
    add = ctrl.load(description, device)
    i = np.arange(int(length)).reshape((int(rows), -1) if int(rows) > 1 else -1)
    dtype: Any = np.float32 if kind == "float" else np.float64
    a, b = (i % 4096).astype(dtype), (0.5 * (i % 1024)).astype(dtype)

    seconds, c = timed(lambda: add(a, b), int(calls))
    split = add.profile(a, b)[1]
    builtin = timed(lambda: a + b, int(calls))[0]
    numbers = seconds, split.conversion, split.transfer, split.kernel, builtin
    Path(figures).write_text(" ".join(map(str, numbers)))
    c.astype(np.float64, copy=False).tofile(output)


if __name__ == "__main__":
    main()
