"""Supervised learning on graphs of any size: the one layer that PyTorch, scikit-learn and `GraphQNN` share."""
