"""PyTorch Geometric's GIN as a scikit-learn classifier of networkx graphs. It reads no edge features."""

from typing import Any

import networkx as nx
import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GIN, Sequential, global_add_pool


def as_data(graph: nx.Graph) -> Data:
    graph = nx.convert_node_labels_to_integers(graph).to_directed()
    features = [own for _, own in graph.nodes(data="features", default=[1.0])]
    return Data(torch.tensor(features), torch.tensor(list(graph.edges)).reshape(-1, 2).T)


class Gin(ClassifierMixin, BaseEstimator):
    def __init__(self, width: int = 32, epochs: int = 100) -> None:
        self.width = width
        self.epochs = epochs

    def fit(self, graphs: list[nx.Graph], labels: Any) -> "Gin":
        torch.manual_seed(1)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        data = list(map(as_data, graphs))
        layers = [
            (GIN(data[0].num_features, self.width, 3, norm="batch_norm", jk="cat"), "x, edge_index -> x"),
            (global_add_pool, "x, batch -> x"),
            torch.nn.Dropout(0.5),
            torch.nn.Linear(self.width, len(self.classes_)),
        ]
        self.network_ = Sequential("x, edge_index, batch", layers)
        optimiser = torch.optim.Adam(self.network_.parameters(), 0.01)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.epochs)
        for _ in range(self.epochs):
            for chosen in torch.randperm(len(data)).tensor_split(1 + len(data) // 64):
                optimiser.zero_grad()
                logits = self._logits([data[at] for at in chosen])
                torch.nn.functional.cross_entropy(logits, torch.from_numpy(targets)[chosen]).backward()
                optimiser.step()
            schedule.step()
        self.network_.eval()
        return self

    def _logits(self, data: list[Data]) -> torch.Tensor:
        batch = Batch.from_data_list(data)
        return self.network_(batch.x, batch.edge_index, batch.batch)

    def predict(self, graphs: list[nx.Graph]) -> Any:
        return self.classes_[self._logits(list(map(as_data, graphs))).argmax(dim=1).numpy()]
