"""The recipes that `load_recipe` knows by name."""
