"""A measure's daily statistics (Lee et al. 2025, C.4)."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel

# The result's columns, in the order of `measures.STATISTICS`.
_MEAN, _MEDIAN, _MIN, _MAX, _SUM = range(5)
_COLUMNS = 5


@kernel
def statistics_by_cell(cell: Ints, value: Floats, cell_count: int) -> Floats:
    """Each cell's mean, median, min, max and sum, passing over NaN. An empty cell has only a sum.

    Every `cell` must be below `cell_count`.
    """
    # A counting sort puts each cell's values side by side.
    sizes = np.zeros(cell_count + 1, np.int64)
    for row in range(len(cell)):
        if not np.isnan(value[row]):
            sizes[cell[row] + 1] += 1
    bounds = np.cumsum(sizes)
    next_free = bounds.copy()
    grouped = np.empty(bounds[-1])
    for row in range(len(cell)):
        if not np.isnan(value[row]):
            grouped[next_free[cell[row]]] = value[row]
            next_free[cell[row]] += 1

    result = np.full((cell_count, _COLUMNS), np.nan, np.float32)
    for index in range(cell_count):
        values = grouped[bounds[index] : bounds[index + 1]]
        total = values.sum()
        result[index, _SUM] = total
        if len(values):
            result[index, _MEAN] = total / len(values)
            result[index, _MEDIAN] = np.median(values)
            result[index, _MIN] = values.min()
            result[index, _MAX] = values.max()
    return result
