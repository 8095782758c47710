"""The config of a search for thresholds."""

from pydantic import Field

from relatum.core.schema import Section, shorthand

USUAL_CAP = 1000  # networks for a curve, where the experiment gives no `networks`


class Search(Section):
    precision: float = Field(gt=0)
    """A curve is done when its `ml_` interval is within ± this much of `threshold_over`."""
    most_networks: int | None = Field(None, ge=2)
    """The cap for one curve. Default: as many as its grid would train if you give `networks`, and
    otherwise 1,000."""

    _from_precision_alone = shorthand("precision")
