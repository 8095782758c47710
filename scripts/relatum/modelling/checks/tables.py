"""What the checks' two tables share, for their verdicts and their figure."""

import pandas as pd

from relatum.core.tables import Tables

CELL = ["along", "within", "at"]
STAYS = ("stay_after_win", "stay_after_loss")


def every_band(tables: Tables) -> pd.DataFrame:
    """Both tables as one. Blocks are taken from the second where it has them."""
    blocks, curves = (
        tables["predictive"],
        tables["predictive_curves"].fillna(dict.fromkeys(CELL, "")),
    )
    again = curves.loc[curves["along"] == "block", ["model", "measure"]].itertuples(index=False)
    blocks = blocks[~pd.MultiIndex.from_frame(blocks[["model", "measure"]]).isin({*again})]
    blocks = blocks.assign(along="block", within="", at=blocks["block"].astype("str"))
    return pd.concat([blocks, curves], ignore_index=True).infer_objects()  # one may be empty
