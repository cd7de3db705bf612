"""The `bitvox` command, which `python -m bitvox` also runs."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line, and returns its exit status."""
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["bitvox", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
