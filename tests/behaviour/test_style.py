import matplotlib as mpl
import pandas as pd
import pytest
from colorspacious import cspace_convert
from scipy.spatial.distance import pdist

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.behaviour.figures import condition_styles
from relatum.core.tables import read_table, write_table
from relatum.modelling.figures import PALETTE, model_styles
from relatum.modelling.simulation.figures import power
from relatum.pipeline.datasets.chapters import AlignmentChapter, DatasetChapter
from relatum.report.plotting import GREYS, GROUPS, SERIES


@pytest.mark.parametrize("own", [2, 12])
@pytest.mark.parametrize("chapter", [DatasetChapter, AlignmentChapter])
def test_every_model_has_its_own_colour_and_none_is_the_datas(own, chapter):
    assert set(chapter.series) <= set(WITH_NETWORKS)
    SERIES.set(chapter.series)
    styles = model_styles([*WITH_NETWORKS, *(f"mine_{i}" for i in range(own))])
    colours = {mpl.colors.to_hex(each["color"]) for each in styles.values()}
    assert len(colours - {"#000000"}) == len(WITH_NETWORKS) + own
    assert model_styles(["memory"])["memory"] == styles["memory"]


@pytest.mark.parametrize(
    "palette",
    [PALETTE[: max(len(DatasetChapter.series), len(AlignmentChapter.series))], GROUPS, GREYS],
)
@pytest.mark.parametrize("kind", ["deuteranomaly", "protanomaly", "tritanomaly"])
def test_colours_survive_colour_blindness(palette, kind):
    blind = {"name": "sRGB1+CVD", "cvd_type": kind, "severity": 100}
    seen = cspace_convert(mpl.colors.to_rgba_array(palette)[:, :3], blind, "sRGB1").clip(0, 1)
    assert pdist(cspace_convert(seen, "sRGB1", "CAM02-UCS")).min() > 10  # 1 is just noticeable


def test_a_condition_keeps_its_colour_in_any_order_and_has_no_models():
    assert condition_styles(["b", "a", "b"]) == condition_styles(["a", "b"])
    assert not set(GROUPS) & set(PALETTE)


def test_the_power_figure_draws_the_tests_level_as_a_number(tmp_path):
    rows = {"model": "memory", "test": "alignment_accuracy", "sample_size": [8, 16], "level": 0.05}
    write_table(tmp_path / "it.csv", pd.DataFrame(rows).assign(power=0.5, ci_low=0.4, ci_high=0.6))
    figure, _ = power({"power": read_table(tmp_path / "it.csv")}, {})
    assert [line.get_ydata()[0] for line in figure.axes[0].lines[1:]] == [0.05, 0.8]
