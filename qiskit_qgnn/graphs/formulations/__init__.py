"""Optimisation models as users bring them, and the graph that each is solved as."""
