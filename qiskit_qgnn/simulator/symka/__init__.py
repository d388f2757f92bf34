"""SymKA's own kernels, which run a whole layer of couplings in one pass."""
