"""Delimited text: a matrix, a list of edges, or neither. docs/formats.md states the rules."""
