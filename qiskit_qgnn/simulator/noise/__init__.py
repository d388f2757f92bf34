"""Noisy shots of layered circuits."""
