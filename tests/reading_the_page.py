"""What must hold of any report: a sentence, its figure, its table and its downloads agree."""

import io
import re
from base64 import b64decode

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

DECIMAL = re.compile(r"(?<![\w.])\d[\d,]*\.\d+%?|(?<![\w.])\.\d+")
# By figure, the sentences that say what it shows.
DRAWN = {
    "pathways": r"The threshold, .*|The proportion of networks that changed .*",
    "changes": r"The proportion of networks that changed .*",
    "conditions": r"a difference of .*?\]",
    "inside": r"it was the layer .*",
    "learning_curves": r"went from .*?\. ",
    "curves": r"went from .*",
    "cell_means": r"ranged from .*?\)\. ",
    "people_and_networks": r"smaller than α = .*?\]",
    "model_shares": r"describes an estimated .*? of the",
    "power": r"Power there is .*?\]",
}
SYMBOLS = r"η²ₚ|χ²|ΔZ|[αβγηθλρ](?![₁₂])|\b(?:AIC|BIC|NLL|CI|CrI|SD|SE|df)\b"


def _text(element):
    return " ".join(element.get_text().replace("−", "-").split())


def _saved(link):
    return io.BytesIO(b64decode(link["href"].partition(",")[2]))


def _cells(table):
    return [[_text(it) for it in row.select("th, td")] for row in table.select("tr")]


def _as_cells(saved, simulated):
    assert ("Simulated" in saved) == simulated
    saved = saved.drop(columns="Simulated", errors="ignore")
    rows = [saved.columns, *saved.to_numpy()]
    return [[" ".join(re.sub("`", "", it).replace("−", "-").split()) for it in row] for row in rows]


def _check_downloads(section):
    simulated, shown = bool(section.select("h2 .simulated")), []
    for each in section.select("div.table"):
        shown.append(cells := _cells(each.table))
        assert all(map(any, zip(*cells[1:], strict=True))), f"an empty column in {cells[0]}"
        saved = pd.read_csv(_saved(each.select_one("a[download]")), dtype=str, na_filter=False)
        assert _as_cells(saved, simulated)[: len(cells)] == cells, "a CSV is not its table"
    for link in section.select("a[download$='.xlsx']"):
        _, *sheets = pd.read_excel(_saved(link), None, dtype=str, na_filter=False).values()
        found = [_as_cells(it, simulated)[:401] for it in sheets]
        assert found == shown, "a workbook is not its section's tables"
        latex = _saved(link.find_next("a")).read().decode().replace("\\%", "%")
        assert latex.count("\\caption") - latex.count("(continued)") == len(shown)
        assert set(DECIMAL.findall(str(shown))) <= set(DECIMAL.findall(latex))


def _without_zeros(number):
    return number.rstrip("%").rstrip("0")


def _is_among(number, values):
    places = len(number.rstrip("%").partition(".")[2])
    value = float(re.sub("[,%]", "", number))
    scaled = np.abs(values) * (100 if "%" in number else 1)
    return np.isclose(scaled, value, rtol=0, atol=0.5001 * 10**-places).any()


def _check_question(question):
    """Returns the figures whose numbers a sentence gave."""
    said, checked = question.select(".answer, ul:not(.doubts ul) > li"), set()
    said = [_text(it) + " " for it in said if not _is_note(it)]
    cells = " ".join(map(_text, question.select("td")))
    tabled = set(map(_without_zeros, DECIMAL.findall(cells)))
    for sentence in said:
        unset = re.sub(r"±[\d.]+|by [\d.]+, the", "", sentence)  # these are the config's
        lacking = set(map(_without_zeros, DECIMAL.findall(unset))) - tabled
        assert not lacking, f"no table has {lacking} of: {sentence}"
    for link in question.select("figure a[download$='.csv']"):
        name = link["download"].removesuffix(".csv").rpartition("-")[2]
        values = pd.read_csv(_saved(link)).select_dtypes("number").to_numpy(float)
        parts = (it for each in said for it in re.findall(DRAWN.get(name, "(?!)"), each))
        for number in DECIMAL.findall(re.sub(r"\(.*?\)", "", " ".join(parts))):
            assert _is_among(number, values), f"the figure {name} does not have {number}"
            checked.add(name)
    return checked


def _is_note(item):
    folded = item.find_parent("details")
    return folded and folded.summary.text == "Notes"


def holds_together(page):
    """Asserts it of the HTML, and returns the figures that were held against a sentence."""
    soup, checked = BeautifulSoup(page, "html.parser"), set()
    for each in soup.select("style, pre, nav"):
        each.decompose()
    for section in soup.select(".body > section"):
        _check_downloads(section)
        for question in section.select(".question"):
            checked |= _check_question(question)
    answers = set(DECIMAL.findall(" ".join(map(_text, soup.select(".answer")))))
    for finding in soup.select(".finding"):
        assert set(DECIMAL.findall(_text(finding))) <= answers, f"not below: {finding.text}"
    for each in soup.select("code"):
        each.decompose()
    assert not re.findall(r".{0,20}[\s\[(=]-\.?\d.{0,9}", soup.get_text(" ")), "a hyphen as a minus"
    _check_symbols(soup)
    return checked


def _check_symbols(soup):
    """Each is defined within the card or question that it first stands in."""
    defined = set()
    for part in soup.select("article, .others li, .verdicts, .question"):
        for each in part.select("dt"):
            defined |= set(re.findall(SYMBOLS, each.text))
        lacking = set(re.findall(SYMBOLS, part.get_text(" "))) - defined
        assert not lacking, f"{lacking} is not defined in: {_text(part)[:80]}"
