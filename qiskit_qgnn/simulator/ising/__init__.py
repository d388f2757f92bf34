"""The states of a layered circuit whose couplings are any real numbers."""
