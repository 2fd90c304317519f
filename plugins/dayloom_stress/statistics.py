"""A measure's daily statistics (Lee et al. 2025, C.4)."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel


@kernel
def statistics(cell: Ints, value: Floats, cells: int) -> Floats:
    """Each cell's mean, median, min, max and sum, passing over NaN. An empty cell has only a sum.

    Every `cell` must be below `cells`.
    """
    bounds = np.zeros(cells + 1, np.int64)
    for at in range(len(cell)):
        bounds[cell[at] + 1] += not np.isnan(value[at])
    bounds = np.cumsum(bounds)
    cursor, grouped = bounds.copy(), np.empty(bounds[-1])
    for at in range(len(cell)):
        if not np.isnan(value[at]):
            grouped[cursor[cell[at]]] = value[at]
            cursor[cell[at]] += 1

    result = np.full((cells, 5), np.nan, np.float32)
    for each in range(cells):
        values = grouped[bounds[each] : bounds[each + 1]]
        result[each, 4] = total = values.sum()
        if len(values):
            result[each, 0], result[each, 1] = total / len(values), np.median(values)
            result[each, 2], result[each, 3] = values.min(), values.max()
    return result
