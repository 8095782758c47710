"""Which of the user's images are kept for testing, where her table does not say.

The choice goes by the digests of the files, so it is as good as random and needs no seed.
"""

import numpy as np


def held_out(table: np.ndarray, contents: np.ndarray, share: float) -> np.ndarray:
    """Whether each image is a test image. `table` has their `value` and `group`.

    Whole groups are held out if two or more have pairs, since a group's images are alike.
    """
    known = ~np.isnan(table["value"])
    distinct = np.unique(table[["group", "value"]][known])
    paired = np.flatnonzero(np.bincount(distinct["group"]) > 1)
    if len(paired) < 2:
        return np.isin(contents, _images(table["value"], contents, share))
    order = sorted(paired, key=lambda it: sorted(contents[table["group"] == it]))
    return np.isin(table["group"], order[: _part(len(order), share)])


def _part(count: int, share: float) -> int:
    return max(1, round(count * share))


def _images(values: np.ndarray, contents: np.ndarray, share: float) -> list[str]:
    """The digests of some images at each value that has several, and of one in each run of the
    rest. So training and test both span the values, and copies of a file stay together."""
    digests, first = np.unique(contents, return_index=True)
    _, level, counts = np.unique(values[first], return_inverse=True, return_counts=True)
    chosen: list[str] = []
    for each in np.flatnonzero(counts > 1):
        chosen += digests[level == each][: _part(counts[each], share)].tolist()
    single = counts[level] == 1
    rising = digests[single][level[single].argsort()]
    if len(rising) > 1:
        chosen += [min(run) for run in np.array_split(rising, _part(len(rising), share))]
    return chosen
