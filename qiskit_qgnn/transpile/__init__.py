"""Short circuits for real devices: a swap network, the choice of qubits, and profiles."""

from qiskit_qgnn.transpile.device import Device
from qiskit_qgnn.transpile.forks import guard_forks
from qiskit_qgnn.transpile.pass_manager import generate_pass_manager
from qiskit_qgnn.transpile.profile import Profile, load_profile

__all__ = ["Device", "Profile", "generate_pass_manager", "load_profile"]

guard_forks()
