"""The search over lists of conflicts, which serves where they are rare."""
