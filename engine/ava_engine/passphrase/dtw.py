"""Dynamic time warping that minimises the mean cost exactly (eq. 1), for one grid of costs or a stack of them.

The first cell and each diagonal step count twice, so that every path weighs rows + columns.
"""

from dataclasses import dataclass

import numpy as np

from ava_engine.values import Floats, Ints


@dataclass(frozen=True)
class Alignment:
    """Each array is [..., rows + columns]: a cell that counts twice is there twice."""

    rows: Ints
    columns: Ints
    costs: Floats

    def stretch_costs(self, cells: int) -> Floats:
        """The mean cost of every run of this many cells. The whole path's mean hides one wrong word."""
        cells = min(cells, self.costs.shape[-1])
        sums = np.cumsum(np.insert(self.costs, 0, 0, axis=-1), axis=-1, dtype=np.float64)
        means: Floats = (sums[..., cells:] - sums[..., :-cells]) / cells
        return means


def _totals(cost: Floats) -> Floats:
    *stack, rows, columns = cost.shape
    total = np.full((*stack, rows + 1, columns + 1), np.inf)
    total[..., 0, 0] = 0
    for row in range(rows):
        own = cost[..., row, :]
        above = total[..., row, :]
        along = np.cumsum(own, axis=-1, dtype=np.float64)
        entered = np.minimum(above[..., :-1] + own, above[..., 1:]) + own
        # The best run of horizontal steps to each cell is a running minimum, so a row needs no loop.
        total[..., row + 1, 1:] = np.minimum.accumulate(entered - along, axis=-1) + along
    return total


def least_mean_cost(cost: Floats) -> float:
    return float(_totals(cost)[-1, -1] / sum(cost.shape))


def align(cost: Floats) -> Alignment:
    """[..., rows, columns]"""
    grids = cost.reshape(-1, *cost.shape[-2:])
    total = _totals(grids)
    grid = np.arange(len(grids))
    row = np.full(len(grids), cost.shape[-2] - 1)
    column = np.full(len(grids), cost.shape[-1] - 1)
    rows = np.empty((len(grids), sum(cost.shape[-2:])), int)
    columns = np.empty_like(rows)
    for place in reversed(range(rows.shape[1])):
        rows[:, place] = row
        columns[:, place] = column
        diagonal = total[grid, row, column] + grids[grid, row, column]
        up = total[grid, row, column + 1]
        left = total[grid, row + 1, column]
        is_diagonal = diagonal <= np.minimum(up, left)
        # A cell entered diagonally is left only after its second place.
        moves = ~is_diagonal | (row + column == place)
        row = row - (moves & (is_diagonal | (up <= left)))
        column = column - (moves & (is_diagonal | (up > left)))
    costs = grids[grid[:, None], rows, columns]
    shape = (*cost.shape[:-2], -1)
    return Alignment(rows.reshape(shape), columns.reshape(shape), costs.reshape(shape))
