"""Tables of finished fits."""

import pandas as pd
import pytest

from relatum.alignment.authors_fits import import_fits
from relatum.core.errors import InputError
from relatum.data.reading import Reading


def test_our_own_table_of_fits_reads_back(fits_of, tmp_path):
    fits = fits_of(3, random=(0, 50.5, 50), mine=(4, 20.25, 25))
    fits.to_csv(tmp_path / "fits.csv", sep=";", decimal=",", index=False)
    numbers = ["participant", "model", "k", "nll", "aic", "bic", "fresh_aic"]
    found = import_fits(tmp_path / "fits.csv", Reading())[0]
    pd.testing.assert_frame_equal(found[numbers], fits[numbers], check_dtype=False)


def test_a_search_that_did_not_settle_and_a_bound_are_read_too(tmp_path):
    rows = "a,regression,9,1,0.5,ok\nb,regression,9,0.5,0.2,unsettled\nc,regression,9,0.5,0.05,"
    (tmp_path / "fits.csv").write_text(f"participant,model,nll,alpha,temperature,status\n{rows}\n")
    found = import_fits(tmp_path / "fits.csv", Reading())[0]
    assert list(found["status"]) == ["ok", "unsettled", "ok"]
    assert list(found["at_edge"]) == ["alpha", "temperature", "temperature"]
    assert list(found["at_bound"]) == ["", "temperature", "temperature"]


def test_a_name_that_the_authors_used_does_not_make_a_table_theirs(tmp_path):
    (tmp_path / "fits.csv").write_text("participant,model,nll,k\na,euclidean,90,2\na,city,95,2\n")
    assert list(import_fits(tmp_path / "fits.csv", Reading())[0]["model"]) == ["city", "euclidean"]


def test_fits_to_different_numbers_of_choices_are_not_compared(tmp_path):
    text = "participant,model,nll,n_choices\na,memory,9,20\na,random,50,30\n"
    (tmp_path / "fits.csv").write_text(text)
    with pytest.raises(InputError, match="differs between one participant's fits"):
        import_fits(tmp_path / "fits.csv", Reading())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,memory,-20", "Is it a log-likelihood"),
        ("a,mine,20", "needs a `k`"),
        ("a,memory,20\na,memory,21", "appears twice"),
        ("a,memory,20\nb,random,50", "'a' has no fit of random"),
    ],
)
def test_wrong_fits_are_refused(tmp_path, rows, cause):
    (tmp_path / "fits.csv").write_text(f"participant,model,nll\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        import_fits(tmp_path / "fits.csv", Reading())
