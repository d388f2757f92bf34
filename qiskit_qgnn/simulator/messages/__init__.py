"""The marginals of a layered circuit without its state, by messages between coupled qubits."""
