"""The process in which `Scene.show` opens the window. It reads a scene from its parent.

A window needs a main thread, and a process can open one only once, so it has a process of its own.
"""

import pickle
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    scene, flags = pickle.load(sys.stdin.buffer)
    try:
        scene.show(flags)
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
