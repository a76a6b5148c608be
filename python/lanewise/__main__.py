"""The `lanewise` command."""

import os
import signal
import sys

from lanewise import _core, _extras


def _read_extra(extra: str, data: bytes, source: str, sheet: str, decimal: str) -> _extras.Found:
    # The program's own handlers only set a flag, which Python's readers would not look at.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    return _extras.read(extra, data, source, sheet, decimal)


def main() -> int:
    return _core.run_program([os.fsencode(argument) for argument in sys.argv[1:]], _read_extra)


if __name__ == "__main__":
    sys.exit(main())
