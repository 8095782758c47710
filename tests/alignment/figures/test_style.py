import matplotlib as mpl
import pytest

from relatum.alignment.figures.style import model_styles
from relatum.alignment.models.registry import BUILT_IN


@pytest.mark.parametrize("own", [2, 12])
def test_every_model_has_its_own_colour_and_none_is_the_datas(own):
    styles = model_styles([*BUILT_IN, *(f"mine_{i}" for i in range(own))])
    colours = {mpl.colors.to_hex(each["color"]) for each in styles.values()}
    assert len(colours - {"#000000"}) == len(BUILT_IN) + own
    assert model_styles(["memory"])["memory"] == styles["memory"]
