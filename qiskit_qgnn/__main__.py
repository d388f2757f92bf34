"""The `qgnn` process."""

import atexit
import gc


def run() -> int:
    # Importing and compiling make a million objects. Looking for cycles among them, as they are made and
    # again at the exit, would take a tenth of a short run.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    from qiskit_qgnn.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(run())
