"""Keep Qiskit's passes on one thread in a forked process.

A fork copies Qiskit's thread pool without its threads, so a pass that hands work to them waits for ever.
"""

import multiprocessing
import os


def _use_one_thread() -> None:
    os.environ["QISKIT_IN_PARALLEL"] = "TRUE"  # as Qiskit does for its own workers


def guard_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)
    if multiprocessing.parent_process():  # it may have been forked before this package was loaded
        _use_one_thread()
