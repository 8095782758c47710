"""The user's images and function, and the pool of a frozen encoder."""

from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from own import write_images
from relatum.adaptation.interface import load_network
from relatum.adaptation.stimuli.catalogue import Catalogue, Listed
from relatum.adaptation.stimuli.files import read_image
from relatum.adaptation.stimuli.folder import VALUES, Pairing, held_out
from relatum.adaptation.stimuli.shapes import ShapePool
from relatum.adaptation.stimuli.source import TEST, TRAIN
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.pipeline.run import Run

FOLDER, TABLE = Path("images"), Path("images/table.csv")


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_images(FOLDER)


def read():
    catalogue = Catalogue(Listed(str(FOLDER)), ["grey"])
    return catalogue.identity, catalogue.values_identity("grey")


def save(rows, separator=",", encoding="utf-8", above=""):
    TABLE.write_text(above + "\r\n".join(separator.join(row) for row in rows), encoding)


def config(stimuli="images", **settings):
    experiment = {"stimuli": stimuli, "schedule": [0.5, -0.5], "encoder": "mlp"} | settings
    return {"adaptation": {"experiments": {"mine": experiment}}}


def test_the_table_as_people_save_it(rows):
    clean, (header, *body) = read(), rows
    typed = [
        [
            f" {name.upper().removesuffix('.PNG')}",
            it.replace(".", ","),
            g.replace(" ", "\xa0" * int(float(it))),
        ]
        for name, it, g in body
    ]
    save(
        [["File name", "GREY ", "Group"], [], *typed[::-1], ["", "", ""]], ";", "utf-16", "Mine\n\n"
    )
    assert read() == clean
    save([[*header, "notes"], *([f"images\\{row[0]}", *row[1:], "x"] for row in body)], "\t")
    assert read() == clean
    TABLE.unlink()
    book = openpyxl.Workbook()
    for row in [["My stimuli"], header, *([name, float(it), group] for name, it, group in body)]:
        book.active.append(row)
    book.save(FOLDER / "table.xlsx")
    assert read() == clean


def test_the_values_go_with_their_images(rows):
    save([rows[0], *rows[:0:-1]])
    catalogue = Catalogue(Listed("images"), ["grey"])
    greys = [read_image(path)[0].max() for path in catalogue.files]
    assert list(catalogue.values("grey")["value"]) == [1.5 + (it - 40) / 100 for it in greys]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["absent.png", "2", "a"], "row 3: 'absent.png' is not in images"),
        (["../images/g0_1.png", "2", "a"], "is not in images"),
        (["g0_0.png", "2", "a"], "lists g0_0.png more than once"),
        (["g0_1.png", "dark", "a"], "row 3, grey: 'dark' is not a number"),
        (["g0_1.png", "2", "5", "a"], "more cells than headers in row 3"),
        (["g0_1.png", "2", ""], "row 3, group: '' is empty"),
    ],
)
def test_a_wrong_row_is_named(rows, row, cause):
    save([*rows[:2], row, *rows[3:]])
    with pytest.raises(InputError, match=cause):
        Run(config(features=["grey"]))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "no column `size`; it has image, grey, group. Name the feature's column"),
        ({"features": "grey", "schedule": [0.6]}, "by 0.6 ± 0.025 .* The nearest rule is 0.5"),
        ({"stimuli": "nowhere"}, "there is no folder nowhere"),
        ({"stimuli": "draw.py"}, "there is no file draw.py"),
        ({"stimuli": {"images": "images", "conda": "x.yaml"}}, "`conda` needs `file`"),
    ],
)
def test_a_wrong_config_is_refused_before_any_job(rows, settings, cause):
    with pytest.raises(InputError, match=cause):
        Run(config(**settings))


def test_only_an_edit_that_matters_asks_for_new_shards(rows):
    def shards():
        return Run(config(features=["grey"])).studies["adaptation"].search.shard_files("mine", None)

    before = shards()
    save([[*rows[0], "more"], *([*row, "1"] for row in rows[:0:-1])], ";")
    assert shards() == before
    save([*rows[:-1], [rows[-1][0], "3.4", rows[-1][2]]])
    assert not set(shards()) & set(before)
    save(rows)
    Image.new("L", (224, 224), 9).save(FOLDER / rows[1][0])
    assert not set(shards()) & set(before)


def notices(*stimuli, **settings):
    return Run(config(*stimuli, features=["grey"], **settings)).studies["adaptation"].notices()


@pytest.mark.parametrize("columns", [3, 2], ids=["by group", "by image"])
def test_by_default_no_test_image_is_trained_on(rows, columns):
    save([row[:columns] for row in rows])
    net = load_network(config(features=["grey"]), "mine", phase=0)
    pairs = stimulus_table(net._cell, [0], net._loaded.source)
    trained = pairs["use"] == TRAIN
    seen, tested = (set(pairs["images"][each].flat) for each in (trained, ~trained))
    assert seen and tested and not seen & tested and not notices()


def test_the_table_or_the_config_may_choose_the_test_images(rows):
    (notice,) = notices({"images": "images", "hold_out": 0})
    assert "tested on the images that they train on" in notice
    every = Catalogue(Listed("images", hold_out=0), ["grey"]).values("grey")
    assert every["train"].all() and every["test"].all()
    save(
        [[*row, "split" if i == 0 else "Test" if i > 5 else "train"] for i, row in enumerate(rows)]
    )
    net = load_network(config(features=["grey"]), "mine", phase=0)
    assert not net.pairs(0.5)[..., :100, :].any()  # where the training group has its square


def test_too_few_images_to_hold_some_out_are_refused(rows):
    save(rows[:6])
    with pytest.raises(InputError, match=r"no two test images.*`split`.*`hold_out: 0`"):
        notices()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3)), min_size=2, max_size=30))
def test_holding_out_keeps_copies_together_and_some_images_for_each_use(images):
    table = np.array([(value, 0, True, True) for value, _ in images], VALUES)
    contents = np.array([digest(each) for each in images])
    is_test = held_out(table, contents, 0.25)
    assert not set(contents[is_test]) & set(contents[~is_test])
    for value in {value for value, _ in images}:
        if len(set(contents[table["value"] == value])) > 1:
            assert set(is_test[table["value"] == value]) == {True, False}


@pytest.mark.parametrize(
    ("last", "cause"),
    [(["2", "plaec 1"], "alone in their `group`: g1_4.png"), (["NA", "place 1"], "no value of")],
)
def test_images_that_would_go_unused_are_refused_until_allowed(rows, last, cause):
    save([*rows[:-1], [rows[-1][0], *last]])
    with pytest.raises(InputError, match=rf"{cause}.*`allow: \[unused_images\]`"):
        notices()
    assert cause in notices(allow=["unused_images"])[0]


def test_images_that_would_be_scaled_differently_are_refused(rows):
    Image.new("L", (224, 100)).save(FOLDER / rows[1][0])
    assert not notices()
    Image.new("L", (448, 448)).save(FOLDER / rows[1][0])
    with pytest.raises(InputError, match=r"224, 448 pixels.*`allow: \[unequal_image_sizes\]`"):
        notices()


def test_a_rule_that_a_pool_would_round_is_refused_unless_it_only_bounds_a_search():
    keys = {
        "stimuli": None,
        "encoder": "resnet18",
        "schedule": ["a", "-a"],
        "grid": {"a": [0.11, 1]},
    }
    with pytest.raises(InputError, match=r"0\.11 to 0\.1\..*`allow: \[rounded_rules\]`"):
        Run(config(**keys))
    assert not Run(config(**keys, search=0.1)).studies["adaptation"].notices()


@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, 2)), max_size=12),
    st.sampled_from([-1, -0.35, 0.05, 0.5]),
    st.sampled_from([0, 0.05, 0.2]),
)
def test_every_fitting_pair_is_equally_likely(images, rule, tolerance):
    images = [(0, 0), (20, 0), *images]
    table = np.array([(value, group, True, True) for value, group in images], VALUES)
    fitting = [
        (i, j)
        for (i, (a, g)), (j, (b, h)) in product(enumerate(images), repeat=2)
        if g == h and (b - a) * rule > 0 and abs((b - a) / 20 - rule) <= tolerance + 1e-9
    ]
    count = len(fitting) or 5
    drawn = Pairing(table, TRAIN).draw(rule, tolerance, (np.arange(count) + 0.5) / count)
    assert (np.diff(table["value"][drawn]) * rule > 0).all()
    assert not fitting or Counter(map(tuple, drawn.tolist())) == Counter(fitting)


def test_images_of_every_kind(tmp_path):
    def pixels(image, name, **options):
        image.save(tmp_path / name, **options)
        return read_image(tmp_path / name)[0]

    assert set(pixels(Image.fromarray(np.full((9, 9), 32896, np.uint16)), "a.png").flat) == {128}
    assert not pixels(Image.new("RGBA", (300, 300), (255, 255, 255, 0)), "b.png").any()
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was on its side
    upright = pixels(Image.new("RGB", (448, 224), "red"), "c.png", exif=exif)
    assert (upright[0, :, 56:168] == 255).all() and upright.sum() == 255 * 224 * 112
    (tmp_path / "d.png").write_text("not an image")
    with pytest.raises(InputError, match=r"d\.png cannot be read as an image"):
        read_image(tmp_path / "d.png")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return np.zeros((2, 64, 64))", "has the shape \\(64, 64\\)"),
        ("return np.full((2, 224, 224), 255.0)", "values from 255 to 255"),
        ("return np.zeros((224, 224))", "must return two images"),
        ("return np.random.rand(2, 224, 224)", "Use only its `rng`"),
        ("return 1 / 0", "failed in draw.py at line 3: ZeroDivisionError"),
    ],
)
def test_a_wrong_function_is_explained(rows, body, cause):
    Path("draw.py").write_text(f"import numpy as np\ndef draw_pair(rule, rng):\n    {body}\n")
    with pytest.raises(InputError, match=cause):
        load_network(config("draw.py"), "mine", phase=0).pairs(0.5, 1)


@pytest.mark.parametrize("feature", ["size", "color", "number"])
def test_a_pools_pairs_are_its_images_and_tests_are_held_out(feature):
    pool, rng = ShapePool(0, 8, 5), np.random.default_rng(0)
    train, test = (pool.draw(feature, -0.5, 40, use, rng) for use in (TRAIN, TEST))
    every = pool.images(feature, pool.pool(feature)).pixels()[:, 0]
    assert np.array_equal(pool.images(feature, train[:6]).pixels(), every[train["images"][:6]])
    assert not set(train["images"].flat) & set(test["images"].flat)
    assert np.diff(train["values"]) == pytest.approx(-np.ptp(pool.pool(feature)["values"]) / 2)


def test_a_ramp_that_the_images_cannot_follow_is_refused_until_allowed(rows):
    ramp, cause = [0.5, {"to": -0.5}], r"too few values of `grey`.*`allow: \[rounded_rules\]`"
    with pytest.raises(InputError, match=cause):
        notices(schedule=ramp)
    assert "too few values" in notices(schedule=ramp, allow="rounded_rules")[0]
    net = load_network(config(features="grey"), "mine", phase=0)
    with pytest.raises(InputError, match=cause):
        net.train(ramp)
    with pytest.raises(InputError, match=r"The nearest rule is 0\.25"):
        net.pairs(0.2)
