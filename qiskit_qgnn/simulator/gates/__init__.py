"""Any circuit of one- and two-qubit gates, with adjoint gradients."""
