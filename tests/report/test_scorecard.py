"""The rule behind a verdict, and the scorecard from a data set's own files."""

from math import nan
from pathlib import Path

import pandas as pd
import pytest

from relatum.adaptation.claims import CLAIMS as ADAPTATION
from relatum.alignment.claims import CLAIMS
from relatum.core.job import Job, perform
from relatum.core.tables import read_table
from relatum.pipeline.run import Run
from relatum.report.scorecard import UNDECIDED, Claim, criterion, shown_claims, verdict_on
from relatum.stats.estimates import Estimate
from support import COHORT, outside

PUBLISHED = {"published": 10, "interval": (7, 13)}


@pytest.mark.parametrize(
    ("criteria", "found", "verdict"),
    [
        ({"above": 0}, (2, 1, 3), "replicates"),
        ({"above": 0}, (1, -1, 3), UNDECIDED),
        ({"above": 0}, (2, nan, nan), UNDECIDED),
        ({"above": 0}, (-2, -3, -1), "differs"),
        ({"below": 0}, (2, 1, 3), "differs"),
        # Errors of 3 and 4 make 5, which is 6.57 at the 1% level.
        (PUBLISHED, (16.5, 12.5, 20.5), "replicates"),
        (PUBLISHED, (16.6, 12.6, 20.6), "differs"),
        (PUBLISHED, (3.4, -0.6, 7.4), "differs"),
        # As 90% intervals they make 7.83.
        (PUBLISHED | {"level": 0.9}, (17.8, 13.8, 21.8), "replicates"),
        (PUBLISHED | {"level": 0.9}, (17.9, 13.9, 21.9), "differs"),
        (PUBLISHED | {"precision": 3}, (10, 6, 14), UNDECIDED),
        (PUBLISHED, (nan, 8, 12), UNDECIDED),
        (PUBLISHED, (nan, 14, 20), "differs"),
    ],
)
def test_a_verdict(criteria, found, verdict):
    claim = Claim("id", "claim", "source", "quantity", measure=None, remedy=None, **criteria)
    given, reason = verdict_on(claim, Estimate(*found, n=20))
    assert given == verdict and reason


def test_a_bound_comes_with_its_reason():
    claim = Claim("id", "", "", "", None, None, published=0.224, above=0.2, below=0.25)
    reason = verdict_on(claim, Estimate(0.204, 0.199, 0.208, 12))[1]
    assert "within 0.2 to 0.25, a margin around the published value" in reason
    row = {"published": 0.224, "value": 0.2036, "ci_low": 0.1996, "ci_high": 0.2077}
    shown = shown_claims(pd.DataFrame([row | {"criterion": criterion(claim)}]))
    assert shown["ours"][0] == "0.2036 [0.1996, 0.2077]"


def test_a_claim_about_most_is_measured_as_their_proportion():
    about_most = [it for it in (*CLAIMS, *ADAPTATION) if " most " in it.claim]
    assert len(about_most) == 3 and all(it.published > it.above == 0.5 for it in about_most)


def test_only_the_intervals_of_eta_squared_are_90_percent():
    assert all((each.level == 0.9) == ("η²" in each.quantity) for each in CLAIMS)


@pytest.fixture
def judged(tmp_path, monkeypatch):
    """Runs the jobs that the claims read from, as the wiring orders them."""
    monkeypatch.chdir(tmp_path)

    def judged(**source):
        run = Run({"alignment": {"datasets": {"it": source}}})
        rules, scorecard = run.studies["alignment"].rules, Path("results/replication.csv")
        tables = rules.main_tables("it")
        about, trials = rules.context.files("it", "about.json", "trials.csv")
        if "fits" in source:
            perform(rules.sources.import_fits("it"), Job([], tables))
        else:
            perform(rules.sources.read_trials("it"), Job([], [trials, about]))
            perform(
                rules.step("behaviour.exclusions", "screening")("it"), Job([about, trials], tables)
            )
            own = [it for it in tables if it.parent == about.parent]
            perform(
                rules.step("behaviour.analysis", "analysing")("it"),
                Job([about, *tables[1:5], trials], [*own, about.with_name("exclusions.txt")]),
            )
        assert run.report.claim_tables("") == tables
        perform(run.report.judge_claims(""), Job([], [scorecard]))
        return read_table(scorecard).set_index("id")["verdict"]

    return judged


def test_the_published_fits_replicate_selection_and_leave_behaviour_open(judged):
    found = judged(fits=str(outside("published/aho_fits.csv").resolve()))
    selection = found.index.str.startswith("aligner")
    assert found[selection].tolist() == ["replicates"] * 3
    assert set(found[~selection]) == {"needs the real data"}


def test_behaviour_is_judged_only_for_real_people(judged):
    """The test data stand in for a replication here, until they are labelled as what they are."""
    source = {"trials": str(COHORT / "trials.csv"), "models": [], "replication": True}
    assert judged(**source)["entropy_accuracy"] == "replicates"
    assert set(judged(**source, simulated=True)) == {"needs the real data"}
