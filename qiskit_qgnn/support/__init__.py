"""Errors, seeds, stored files and threads: what every other layer shares."""
