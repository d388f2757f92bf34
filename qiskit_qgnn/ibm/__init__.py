"""IBM's service and its limits. This is the only part that imports `qiskit_ibm_runtime`."""
