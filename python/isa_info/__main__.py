"""The `isa-info` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    """Runs the command and returns its exit code."""
    # Python's handler would wait for the command to end. An ignored signal stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["isa-info", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
