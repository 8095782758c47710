"""Pairs from the user's images, by the values that her table gives them."""

from collections.abc import Callable
from functools import cache

import numpy as np

from relatum.adaptation.stimuli.images import Pictures
from relatum.adaptation.stimuli.pairs import Rules
from relatum.adaptation.stimuli.source import PROFILE_CONTEXTS, PROFILE_LEVELS, ROW, TRAIN, Source

# One row for each image. Its value is NaN where the table gives none.
VALUES = np.dtype([("value", "f8"), ("group", "u4"), ("train", "?"), ("test", "?")])
SLACK = 1e-8  # of the range, for rounding


class Pairing:
    """The pairs of one feature that may be trained on, or tested on."""

    def __init__(self, table: np.ndarray, use: int) -> None:
        values, self.span = table["value"], np.nanmax(table["value"]) - np.nanmin(table["value"])
        ids = np.flatnonzero(table["train" if use == TRAIN else "test"] & ~np.isnan(values))
        # Groups lie further apart than any rule reaches.
        places = 8.0 * table["group"][ids] + (values[ids] - np.nanmin(values)) / self.span
        order = places.argsort(kind="stable")
        self.ids, self.places = ids[order], places[order]

    def partners(self, rule: float, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        """For each left image, its first right one and how many there are."""
        if rule == 0:
            return np.arange(len(self.ids)), np.ones(len(self.ids), int)
        least, most = max(abs(rule) - tolerance - SLACK, SLACK), abs(rule) + tolerance + SLACK
        reach = (least, most) if rule > 0 else (-most, -least)
        first, stop = (np.searchsorted(self.places, self.places + each) for each in reach)
        return first, stop - first

    def draw(self, rule: float, tolerance: float, shares: np.ndarray) -> np.ndarray:
        """Evenly from all pairs within the tolerance, which is widened where there is none."""
        first, counts = self.partners(rule, tolerance)
        while not counts.any() and tolerance < 1:
            first, counts = self.partners(rule, tolerance := tolerance + 0.01)
        ends = counts.cumsum()
        chosen = (shares * ends[-1]).astype(int)
        left = np.searchsorted(ends, chosen, side="right")
        return self.ids[np.stack([left, first[left] + chosen - (ends - counts)[left]], 1)]


class Folder(Source):
    """Both arrays are fetched when they are first needed."""

    def __init__(
        self, table: Callable[[str], np.ndarray], pixels: Callable[[], np.ndarray], tolerance: float
    ) -> None:
        self.table, self.pixels, self.tolerance = cache(table), cache(pixels), tolerance
        self.pairing = cache(lambda feature, use: Pairing(self.table(feature), use))

    def _rows(self, feature: str, images: np.ndarray) -> np.ndarray:
        rows = np.zeros(len(images), ROW)
        rows["images"], rows["values"] = images, self.table(feature)["value"][images]
        rows["step"] = np.diff(rows["values"])[:, 0]
        return rows

    def draw(
        self, feature: str, rule: Rules, count: int, use: int, rng: np.random.Generator
    ) -> np.ndarray:
        rules, shares, images = np.full(count, rule), rng.random(count), np.zeros((count, 2), int)
        for each in np.unique(rules):
            chosen = rules == each
            images[chosen] = self.pairing(feature, use).draw(each, self.tolerance, shares[chosen])
        return self._rows(feature, images)

    def images(self, feature: str, rows: np.ndarray) -> Pictures:
        return Pictures(self.pixels()[rows["images"]] / np.float32(255))

    def profile(self, feature: str, rng: np.random.Generator) -> list[np.ndarray]:
        values = self.table(feature)["value"]
        edges = np.linspace(np.nanmin(values), np.nanmax(values), PROFILE_LEVELS + 1)[1:-1]
        known = rng.permutation(np.flatnonzero(~np.isnan(values)))
        bins = np.digitize(values[known], edges)
        parts = [known[bins == each][: 3 * PROFILE_CONTEXTS] for each in np.unique(bins)]
        left = np.nanargmin(values)
        return [self._rows(feature, np.stack([np.full_like(it, left), it], 1)) for it in parts]

    def pool(self, feature: str) -> np.ndarray:
        rows = np.zeros(len(self.pixels()), ROW)
        rows["images"] = np.arange(len(rows))[:, None]
        return rows


def held_out(table: np.ndarray, contents: np.ndarray, share: float) -> np.ndarray:
    """Whether each image is a test image. `table` has their `value` and `group`.

    Whole groups are held out if two or more have pairs, since a group's images are alike. The
    choice goes by the files' digests, so it is as good as random and needs no seed.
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
