"""Any circuit of layers: RZZ gates with any angles, and then any rotation of each qubit."""
