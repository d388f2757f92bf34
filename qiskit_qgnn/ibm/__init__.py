"""IBM's service: jobs that are never lost or paid twice, their cost, and noisy stand-ins of devices.

This is the only part that imports `qiskit_ibm_runtime`.
"""
