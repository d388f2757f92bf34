"""The search for a heaviest cut, with a gain for each vertex on one side. Every QUBO has that form."""
