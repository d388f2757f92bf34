"""Equations 6 to 15 of the Res-HQCNN paper as written: dense matrices, and one commutator for each vertex and edge.

Nothing is normalised. A layer's space holds its inputs on the low qubits and its outputs above them. M takes
the previous layer's own output as its input, and N the input that skipped that layer. For deeper networks the
operator on the right is carried back through each later layer, and around it where it is residual.
"""

import numpy as np
from scipy.linalg import expm, null_space


def completed(isometry):
    return np.hstack([isometry, null_space(isometry.conj().T)])


def zeros(qubits):
    state = np.zeros((2**qubits, 2**qubits))
    state[0, 0] = 1
    return state


def embedded(unitary, inputs, outputs, j):
    """A perceptron on the inputs and output j, as a matrix on the whole layer."""
    d = 2**inputs
    blocks = unitary.reshape(2, d, 2, d)
    full = np.einsum("oiap,hH,lL->holiHaLp", blocks, np.eye(2 ** (outputs - 1 - j)), np.eye(2**j))
    return full.reshape(d * 2**outputs, -1)


def trace_rest(matrix, inputs, outputs, j):
    shape = (2 ** (outputs - 1 - j), 2, 2**j, 2**inputs)
    return np.einsum("holihalp->oiap", matrix.reshape(shape * 2)).reshape(2 * 2**inputs, -1)


class LiteralNetwork:
    def __init__(self, widths, residual, isometries):
        self.widths, self.residual = widths, residual
        self.unitaries = [[completed(perceptron) for perceptron in layer] for layer in isometries]

    def _layers(self):
        return [
            [embedded(unitary, self.widths[at], self.widths[at + 1], j) for j, unitary in enumerate(layer)]
            for at, layer in enumerate(self.unitaries)
        ]

    def _forward(self, layers, state):
        """For each layer, and then the output: the parts that add up to what it receives."""
        parts = [[state]]
        for at, layer in enumerate(layers):
            before, width, received = self.widths[at], self.widths[at + 1], sum(parts[-1])
            joint = np.kron(zeros(width), received)
            for unitary in layer:
                joint = unitary @ joint @ unitary.conj().T
            parts.append([np.einsum("oipi->op", joint.reshape(2**width, 2**before, 2**width, 2**before))])
            if self.residual[at + 1]:
                parts[-1].append(np.kron(zeros(width - before), received))
        return parts

    def output(self, state):
        return self._forward(self._layers(), state)[-1][0]

    def _commutators(self, layers, parts, operator):
        """tr_rest of M + N for every perceptron."""
        found = []
        for at in reversed(range(len(layers))):
            before, width, layer = self.widths[at], self.widths[at + 1], layers[at]
            rights = [np.kron(operator, np.eye(2**before))]
            for unitary in reversed(layer):
                rights.insert(0, unitary.conj().T @ rights[0] @ unitary)
            sums = [0] * width
            for part in parts[at]:
                left = np.kron(zeros(width), part)
                for j, unitary in enumerate(layer):
                    left = unitary @ left @ unitary.conj().T
                    sums[j] = sums[j] + trace_rest(
                        left @ rights[j + 1] - rights[j + 1] @ left, before, width, j
                    )
            found.insert(0, sums)
            d = 2**before
            operator = rights[0][:d, :d] + (operator[:d, :d] if self.residual[at + 1] else 0)
        return found

    def update(self, inputs, targets, labelled, adjacency, gamma, epsilon=0.01, eta=1.0):
        layers = self._layers()
        parts = [self._forward(layers, state) for state in inputs]
        terms = [(1 / len(labelled), self._commutators(layers, parts[x], targets[x])) for x in labelled]
        for v, w in zip(*np.nonzero(np.triu(adjacency)), strict=True):
            gaps = [
                [a - b for a, b in zip(*pair, strict=True)] for pair in zip(parts[v], parts[w], strict=True)
            ]
            terms.append((2 * gamma * adjacency[v, w], self._commutators(layers, gaps, gaps[-1][0])))
        for at, layer in enumerate(self.unitaries):
            for j, unitary in enumerate(layer):
                k = 1j * eta * 2 ** self.widths[at] * sum(weight * found[at][j] for weight, found in terms)
                layer[j] = expm(1j * epsilon * k) @ unitary
