"""The models that `load_model` knows by name. The recipe of the same name makes each."""
