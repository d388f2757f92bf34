"""The parts that make a search for one kind of objective."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from qiskit_qgnn.search.exact_check import ExactCheck
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.questions import Cut
from qiskit_qgnn.search.recursion import Search


class Strategy(NamedTuple):
    """How one kind of objective is searched.

    Attributes:
        cut: Makes the windows.
        runs: From the objective, a search and the number of runs or None, all its passes and rounds.
        check: The exact check, if it has one.
        other_cuts: Those that replace `cut` for a guide, by its `context`.
        usual_width: From the objective and the most that is allowed, the width where the user chose none.
    """

    cut: Cut
    runs: Callable[[Any, Search, int | None], Task[None]]
    check: type[ExactCheck] | None = None
    other_cuts: Mapping[str, Cut] = MappingProxyType({})
    usual_width: Callable[[Any, int], int] = lambda _, most: most

    def cut_for(self, context: str) -> Cut:
        return self.other_cuts.get(context, self.cut)
