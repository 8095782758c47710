"""Tables of finished fits."""

import pandas as pd
import pytest

from relatum.alignment.data.reading import Reading
from relatum.alignment.estimation.imported import import_fits
from relatum.core.errors import InputError


def test_our_own_table_of_fits_reads_back(fits_of, tmp_path):
    fits = fits_of(3, random=(0, 50.5, 50), mine=(4, 20.25, 25))
    fits.to_csv(tmp_path / "fits.csv", sep=";", decimal=",", index=False)
    numbers = ["participant", "model", "k", "nll", "aic", "bic", "fresh_aic"]
    found = import_fits(tmp_path / "fits.csv", Reading())[0]
    pd.testing.assert_frame_equal(found[numbers], fits[numbers], check_dtype=False)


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
