"""What a run says about each of the paper's claims. Only real people who did the paper's
experiment count, analysed as the paper did."""

from pathlib import Path

import pandas as pd

from relatum.alignment.config import FACTORS, PAPER_EXCLUSIONS, Alignment
from relatum.alignment.networks.registry import PAPER_MODELS
from relatum.behaviour.settings import Exclusions
from relatum.core.tables import read_table
from relatum.data.info import INFO
from relatum.modelling.selection.winners import winners
from relatum.stats import estimates
from relatum.stats.estimates import Estimate

PAPER_ANALYSIS = {
    "exclusions": Exclusions.model_validate(PAPER_EXCLUSIONS),
    "sum_of_squares": 2,
    "within": ["block"],
}
PAPER_EVALUATIONS = (150, 200)  # in the text and in the authors' script


class Measures:
    """Each method gives the value of one kind of claim in `claims`."""

    def __init__(self, folder: Path, study: Alignment) -> None:
        """The first data set that qualifies speaks for behaviour, and likewise for the models."""
        self.behaviour: Path | None = None
        self.fits: pd.DataFrame | None = None
        for name, dataset in study.datasets.items():
            if not dataset.replication or dataset.keep:
                continue
            about = INFO.read(folder / name / "about.json")
            if about.simulated or about.condition != "alignment":
                continue
            if not dataset.fits:
                if any(getattr(dataset, key) != value for key, value in PAPER_ANALYSIS.items()):
                    continue
                if self.behaviour is None and set(about.between) == set(FACTORS):
                    self.behaviour = folder / name
            narrowed = set(dataset.ranges) & set(PAPER_MODELS)
            as_paper = dataset.evaluations in PAPER_EVALUATIONS and not narrowed
            if self.fits is None and (dataset.fits or (dataset.to_fit and as_paper)):
                self.fits = _paper_fits(folder / name)

    def _row(self, table: str, **values: str) -> pd.Series | None:
        if self.behaviour is None:
            return None
        rows = read_table(self.behaviour / f"{table}.csv")
        rows = rows[(rows[list(values)] == pd.Series(values)).all(axis=1)]
        return rows.iloc[0] if len(rows) else None

    def effect_size(self, score: str, effect: str) -> Estimate:
        """The η²ₚ of one effect in the ANOVA."""
        if (row := self._row("anova", measure=score, effect=effect)) is None:
            return Estimate()
        df1, df2 = row[["df1", "df2"] if pd.isna(row["hf_df1"]) else ["hf_df1", "hf_df2"]]
        return estimates.partial_eta_squared(row["F"], df1, df2, row["n"])

    def alignment_effect(self, score: str) -> Estimate:
        """The η²ₚ of alignment, with the sign of the aligned group's advantage."""
        found = self.effect_size(score, "alignment")
        if self.behaviour is None:
            return found
        rows = read_table(self.behaviour / "block_means.csv").query("measure == @score")
        means = rows.groupby("condition")["mean"].mean() * (1 if score == "accuracy" else -1)
        if set(means.index) != {"aligned", "misaligned"}:
            return Estimate()
        if means["aligned"] >= means["misaligned"]:
            return found
        return Estimate(-found.value, -found.high, -found.low, found.n)

    def entropy_correlation(self) -> Estimate:
        """Pearson's r of entropy and final accuracy, before any exclusion."""
        row = self._row("tests", test="entropy_accuracy_r_all")
        return Estimate() if row is None else estimates.correlation(row["statistic"], row["n"])

    def generalisation(self, condition: str) -> Estimate:
        """The share of a condition who placed the new monster correctly."""
        if self.behaviour is None:
            return Estimate()
        rows = read_table(self.behaviour / "generalisation.csv")
        if "n_people" in rows and (rows["n"] > rows["n_people"]).any():
            return Estimate()  # the paper had one such trial a person
        n, right = rows.loc[rows["condition"] == condition, ["n", "correct"]].sum().astype(int)
        return estimates.exact_share(int(right), int(n))

    def aligner_share(self, condition: str) -> Estimate:
        """The share of a condition whom the aligner fits best."""
        if self.fits is None:
            return Estimate()
        best = winners(self.fits)
        return estimates.proportion(best.loc[best["alignment"] == condition, "model"] == "aligner")

    def aligner_gain(self) -> Estimate:
        """The aligner's AIC gain over guessing among its winners: aligned minus misaligned."""
        if self.fits is None:
            return Estimate()
        best = winners(self.fits).query("model == 'aligner'")
        guessing = self.fits.query("model == 'random'").set_index("participant")["aic"]
        gain = guessing.reindex(best.index) - best["aic"]
        sides = (
            estimates.mean(gain[best["alignment"] == each]) for each in ("aligned", "misaligned")
        )
        return estimates.difference(*sides)


def _paper_fits(folder: Path) -> pd.DataFrame | None:
    fits, people = (read_table(folder / f"{name}.csv") for name in ("fits", "participants"))
    if not set(PAPER_MODELS) <= set(fits["model"]):
        return None
    kept = people.loc[people["status"] == "kept", "participant"]
    return fits[fits["model"].isin(PAPER_MODELS) & fits["participant"].isin(kept)]
