"""The `ctrl` command, which the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and a program that it starts would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = Path(__file__).parent / "native/bin/ctrl"
    os.execv(command, ["ctrl", *sys.argv[1:]])


if __name__ == "__main__":
    main()
