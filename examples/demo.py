"""Find the largest group of characters in Les Misérables who all appear together, with circuits run on Aer."""

import networkx as nx

from qiskit_qgnn import solve

print("Solving the Les Misérables co-appearance network on Aer...", flush=True)
print(solve(nx.les_miserables_graph(), backend="aer", runs=1, seed=1))
