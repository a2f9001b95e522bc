"""What every solver offers: a way from one start to the nearest maximum of a likelihood."""

from dataclasses import dataclass
from typing import Protocol

from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution


@dataclass(frozen=True)
class Budget:
    """How much work a solver may do, and how precise it must be."""

    max_evaluations: int  # of ℓ
    draft: bool = False  # the start is close, and the result need only be good enough to draw


FINAL, DRAFT = Budget(600), Budget(80, draft=True)


class Solver(Protocol):
    def accepts(self, problem: Problem) -> bool:
        """Say whether this solver suits the problem, from the properties that it and its noise declare."""

    def solve(self, problem: Problem, start: Solution, budget: Budget) -> Solution:
        """Return the local maximum reached from `start`, or else the last iterate and its status."""
