"""The search over lists of compatible pairs, which serves wherever conflicts are common."""
