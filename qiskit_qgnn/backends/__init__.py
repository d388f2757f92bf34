"""Turn the `backend` option, a name or an object, into an executor with its journal and budget."""

from qiskit_qgnn.backends.backend import Backend
from qiskit_qgnn.backends.opening import make_executor, open_executor, open_journal, open_primitive
from qiskit_qgnn.backends.options import BackendOptions

__all__ = [
    "Backend",
    "BackendOptions",
    "make_executor",
    "open_executor",
    "open_journal",
    "open_primitive",
]
