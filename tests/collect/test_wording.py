"""The texts of a study, as the researcher replaces them."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from collecting import SHORT, collecting
from relatum.collect.wording import direction, wording
from relatum.core.errors import InputError
from relatum.core.loading import LIBRARY
from relatum.pipeline.config import load_config

pytestmark = pytest.mark.usefixtures("in_a_folder")


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def worded(design=SHORT, site=None, **collect):
    dataset = collecting(design=design, **collect)
    return wording(dataset.collect, dataset.protocol(0), site)


def test_her_texts_stay_text_and_take_their_pictures_along():
    Image.new("L", (2, 2)).save("our logo.png")
    text = (
        "# Café <script>\r\n{items} \\{x} ![](our%20logo.png)\r\n---\r\n[Us](https://example.org)"
    )
    Path("mine.md").write_text(text, "windows-1252")
    first, second = worded(instructions="mine.md")["instructions"]
    assert "<h1>Café &lt;script&gt;</h1>" in first and "3 {x}" in first
    assert 'src="data:image/png;base64,' in first and 'target="_blank"' in second


def test_a_linked_pdf_goes_into_the_site_and_a_new_one_is_a_new_text(tmp_path):
    Path("consent.md").write_text("[The sheet](<Info für Sie.pdf#page=2>)", "utf-8")
    Path("Info für Sie.pdf").write_bytes(b"%PDF-1")
    first = worded(consent="consent.md", site=tmp_path)["consent"]
    assert Path(re.search(r'href="(documents/.*?)#page=2"', first)[1]).read_bytes() == b"%PDF-1"
    Path("Info für Sie.pdf").write_bytes(b"%PDF-2")
    assert worded(consent="consent.md")["consent"] != first


def test_the_sample_instructions_follow_the_design():
    one, two = (worded(SHORT | {"blocks": n, "observation_rounds": n - 1}) for n in (1, 2))
    assert "has 1 round." in one["instructions"][0] and "has 2 rounds." in two["instructions"][0]
    assert ["<h1>Watch" in "".join(it["instructions"]) for it in (one, two)] == [False, True]
    assert all("<img" in page for page in two["instructions"][1:])


def test_short_texts_come_from_the_config_or_a_file():
    Path("de.yaml").write_text("who_other: No\nchoice_title: 'Runde {round}/{blocks}'", "utf-16")
    own = {"who_other": "No", "choice_title": "Runde {round}/{blocks}"}
    expected = worded()["short"] | {"who_other": "No", "choice_title": "Runde {round}/2"}
    assert worded(texts="de.yaml")["short"] == worded(texts=own)["short"] == expected


@given(st.text(st.characters(codec="utf-8", exclude_characters="{"), min_size=1))
def test_any_script_is_kept_as_it_is(text):
    assert worded(texts={"continue": text})["short"]["continue"] == text


def test_the_scripts_name_only_texts_that_there_are():
    sources = [*LIBRARY.glob("collect/web/src/**/*.ts"), *LIBRARY.glob("alignment/browser/web/*")]
    calls = (re.findall(r'\b(?:text|html|halt)\("(\w+)"', it.read_text("utf-8")) for it in sources)
    named = {name for each in calls for name in each}
    assert {"continue", "submit"} < named <= set(worded()["short"])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "ltr"),
        ({"language": "he-IL"}, "rtl"),
        ({"language": "ku", "direction": "rtl"}, "rtl"),
    ],
)
def test_the_direction_is_the_languages(keys, expected):
    assert direction(collecting(**keys).collect) == expected


@pytest.mark.parametrize(
    ("key", "file", "content", "cause"),
    [
        ("consent", "a.md", b"![](https://example.org/a.png)", "nothing from other hosts"),
        ("consent", "a.md", b"{minuts} minutes", r"\{minuts\}, but can use only .*\{minutes\}"),
        ("consent", "a.md", b"[Sheet](sheet.pdf)", "there is no file sheet.pdf"),
        ("consent", "a.md", b"[Us](www.example.org)", "would lead nowhere"),
        ("consent", "a.pdf", b"%PDF-1.4 all in ASCII", "not a Markdown file.*can link a PDF"),
        ("debriefing", "a.md", b"PK\x03\x04\x00\x00", "not a Markdown file"),
        ("instructions", "a.md", b" \n", "is empty"),
        ("texts", "a.yaml", b"contine: Weiter", "Did you mean `continue`"),
        ("texts", "a.yaml", b"continue: Weiter {round}", r"texts.continue has .* \{round\}"),
        ("texts", "a.yaml", b"code: {code}", "give code a text, in quotes"),
        ("texts", "a.yaml", b"code: Ihr Code: {code}", "not valid YAML"),
        ("texts", "a.yaml", b"Weiter", "has no texts"),
    ],
)
def test_a_faulty_text_is_refused(key, file, content, cause):
    Path(file).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        worded(**{key: file})


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"completion_url": "https://example.org/?id={survey_code}"}, "only {participant}"),
        ({"completion_code": 0o123}, "in quotes"),
        ({"language": False}, "in quotes"),
        ({"texts": {"who_other": False}}, "who_other .* in quotes"),
        ({"questions": {"q": {"text": "Notes?", "options": [True, False]}}}, "in quotes"),
        ({"questions": {"q": {"text": "Hours?", "range": [24, 0]}}}, "from the lowest"),
    ],
)
def test_a_faulty_key_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        load_config({"alignment": {"datasets": {"a": {"collect": {"participants": 4} | keys}}}})
