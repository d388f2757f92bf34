"""The exact check among sparse conflicts."""

from collections.abc import Iterator

import numpy as np

from qiskit_qgnn.search.branching import MAX_VERTICES
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.windows import connected_parts
from qiskit_qgnn.search.exact_check import SETUP_STEPS, SLICE_STEPS, ExactCheck


class ConflictCheck(ExactCheck):
    _objective: ConflictObjective

    def _prove(self) -> Iterator[int]:
        """The connected parts that the forced moves leave are solved one by one, the smallest first."""
        objective = self._objective
        self.offer(objective.greedy, objective.worth(objective.greedy))
        chosen = np.zeros(objective.size, bool)
        chosen[self.vertices] = True
        members, ends = connected_parts(*objective.rest)
        part_bounds = np.add.reduceat(objective.shares[members], ends[:-1]) if len(members) else ends[:0]
        members = objective.undecided[members]
        chosen[np.setdiff1d(objective.everything, members, assume_unique=True)] = False
        chosen[objective.forced] = True
        worth = int(objective.weights[chosen].sum())
        bound = objective.bound
        self.offer(chosen, worth)
        part_worths = (
            np.add.reduceat((objective.weights * chosen)[members], ends[:-1]) if len(members) else ends[:0]
        )
        sizes = np.diff(ends)
        unproved = np.flatnonzero((part_worths < part_bounds) & (sizes <= MAX_VERTICES))
        for part in unproved[np.argsort(sizes[unproved], kind="stable")].tolist():
            vertices = np.sort(members[ends[part] : ends[part + 1]])
            own_worth = part_worths.item(part)
            own_bound = part_bounds.item(part)
            search = objective.branching(vertices)
            while own_worth < own_bound:
                # The search may since have found a better answer, whose part may be better too.
                if self.worth > worth:
                    theirs = np.isin(vertices, self.vertices)
                    if (their_worth := int(objective.weights[vertices[theirs]].sum())) > own_worth:
                        chosen[vertices] = theirs
                        worth = worth + their_worth - own_worth
                        own_worth = their_worth
                search.raise_worth(own_worth)
                used = search.advance(SLICE_STEPS)
                if search.worth > own_worth:
                    chosen[vertices] = False
                    chosen[vertices[search.found]] = True
                    worth = worth + search.worth - own_worth
                    own_worth = search.worth
                self.offer(chosen, worth)
                bound -= max(own_bound - search.bound, 0)
                own_bound = min(own_bound, search.bound)
                self.tighten_bound(bound)
                yield used + SETUP_STEPS + objective.size
