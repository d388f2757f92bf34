"""One small adapter for each kind of primitive, and for each kind of place where circuits run."""
