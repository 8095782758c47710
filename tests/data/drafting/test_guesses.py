"""Tables with other headers and habits. All their people are simulated."""

import csv
import json
import re

import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from programs.cohort import KEYS, OPTIONS, PEOPLE, expected_counts
from relatum.core.errors import InputError
from relatum.data.drafting import sample
from relatum.data.parsing.headers import canonical

TRUTH = {
    (it["participant"], it["block"]): (it["n_trials"], it["n_correct"]) for it in expected_counts()
}


def cohort(row, practice=False):
    return [
        row(person, trial, number)
        for person in PEOPLE
        for number, trial in enumerate(person.practice * practice + person.trials, 1)
    ]


def plain(p, t, _=None):
    row = {"subject": p.id, "group": p.group, "block": t.block, "item": t.item}
    return row | {"solution": t.target, "response": t.response}


def test_german_headers_with_semicolons_and_decimal_commas(drafted, saved):
    def row(p, t, n):
        person = {"VP": p.id, "Alter": p.age, "Geschlecht": p.gender[0], "Gruppe": p.group}
        person |= {"Händigkeit": "links" if p.number < 5 else "rechts"}
        trial = {"Abschnitt": "Lernen" if t.block else "Übung", "Runde": t.block, "Nr": n}
        trial |= {"Bild": t.item, "Lösung": t.target, "Antwort": t.response}
        seconds = t.rt and f"{t.rt / 1000:.4f}".replace(".", ",")
        return person | trial | {"RZ": seconds, "richtig": "WAHR" if t.correct else "FALSCH"}

    found = drafted(saved(cohort(row, practice=True), delimiter=";"))
    assert found.counts() == TRUTH
    assert (found.config["between"], found.config["rt_unit"]) == (["Gruppe"], "s")
    assert {"age": "Alter", "gender": "Geschlecht"}.items() <= found.config["columns"].items()
    assert "# between: [Gruppe, Händigkeit]" in found.text


@pytest.mark.parametrize(
    ("header", "column"),
    {
        "solution": "target",
        "subject": "participant",
        "item": "item",
        "response": "response",
    }.items(),
)
def test_a_column_with_no_plain_name_is_asked_for_and_stops_a_run(header, column, drafted, saved):
    rows = [{it.replace(header, "xq"): row[it] for it in row} for row in cohort(plain)]
    found = drafted(saved(rows))
    assert found.draft.missing == [f"columns.{column}"]
    assert re.search(r"Candidates: (\w+, )*xq", " ".join(found.text.replace("#", "").split()))
    with pytest.raises(ValidationError, match=f"replace NEEDED in columns.{column}"):
        found.read()
    assert found.counts(columns={column: "xq"}) == TRUTH


def test_two_columns_with_a_plain_name_are_asked_about(drafted, saved):
    rows = cohort(lambda p, t, n: plain(p, t) | {"choice": n % 3})
    assert drafted(saved(rows)).draft.missing == ["columns.response"]


def test_a_keyboard_that_is_scored_goes_before_one_for_confidence(drafted, saved):
    def row(p, t, n):
        own = {"sure.keys": n % 3, "kb.keys": t.response, "kb.corr": int(t.correct)}
        return {key: it for key, it in plain(p, t).items() if key != "response"} | own

    assert drafted(saved(cohort(row))).counts() == TRUTH


def test_keys_and_numbered_buttons_are_never_matched_to_options(drafted, saved):
    keys = drafted(saved(cohort(lambda p, t, _: plain(p, t) | {"response": KEYS.get(t.response)})))
    assert keys.draft.missing == [f"labels.response.{key}" for key in "dfjk"]
    assert keys.counts(labels={"response": {key: it for it, key in KEYS.items()}}) == TRUTH

    order = ["pond", "barn", "tree", "cave"]
    rows = cohort(
        lambda p, t, _: plain(p, t) | {"response": t.response and order.index(t.response)}
    )
    buttons = drafted(saved(rows))
    assert buttons.draft.missing == ["options"]
    assert buttons.counts(options=order) == TRUTH


def test_columns_that_only_share_our_names_are_ignored(drafted, saved):
    rows = cohort(lambda p, t, n: plain(p, t) | {"trial": t.item[0], "kind": "animal", "age": n})
    assert drafted(saved(rows)).counts() == TRUTH


def test_positions_stay_positions(drafted, saved):
    def row(p, t, _):
        x, chosen = OPTIONS.index(t.target), t.response and OPTIONS.index(t.response)
        own = {"participant": p.id}
        return own | {"block": t.block, "item": t.item, "target_x": x, "response_x": chosen}

    found = drafted(saved(cohort(row)))
    assert found.config["columns"]["target_x"] == "target_x"
    assert found.counts() == TRUTH


def test_a_file_for_each_group_is_not_taken_for_a_person(drafted, saved, tmp_path):
    rows = [{it.replace("subject", "s"): row[it] for it in row} for row in cohort(plain)]
    for group in ("spaced", "massed"):
        saved([row for row in rows if row["group"] == group], f"data/{group}.csv")
    assert drafted(tmp_path / "data").draft.missing == ["columns.participant"]


def test_a_value_outside_the_sample_is_kept(drafted, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_OWNERS", 4)
    monkeypatch.setattr(sample, "STRETCHES", 2)
    for p in PEOPLE:
        phases = ["practice", "learn", "learn", "relearn" if p.number == 5 else "learn"]
        rows = [plain(p, t) | {"phase": phases[t.block]} for t in p.practice + p.trials]
        saved(rows, f"data/{p.id}.csv")
    found = drafted(tmp_path / "data")
    assert (found.config["keep"], found.counts()) == ({"phase": ["learn", "relearn"]}, TRUTH)


def test_practice_as_a_condition_is_left_to_the_user(drafted, saved):
    rows = cohort(lambda p, t, n: plain(p, t) | {"method": "study" if n % 3 else "practice"})
    with pytest.raises(InputError, match="look like practice, by method"):
        drafted(saved(rows)).read()


def test_nothing_of_a_person_is_in_the_draft_and_a_score_is_no_factor(drafted, saved):
    def row(p, t, _):
        own = {"age": 7000 + p.age, "sex": f"zq{p.gender}", "born": f"0{p.number % 2 + 1}/01/1900"}
        return plain(p, t) | own | {"ospan": 30 + p.number // 2, "town": f"zq{p.number % 2}"}

    found = drafted(saved(cohort(row)))
    text = found.text.replace(found.config["trials"], "")
    assert not [it for it in ("p01", "70", "zq", "1900", "spaced", "born") if it in text]
    assert (text.count("ospan"), "# covariates: [ospan]" in text) == (1, True)


PIECES = [*"#:'\"{}[]&*!|>%@`,\\ßж\n\x85\u2028\x07", ": ", " #", "\nzz: x\n", "no", "007", "~"]
ODD = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


@settings(
    max_examples=10,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(ODD.filter(str.strip), min_size=3, max_size=3, unique_by=canonical), ODD)
def test_any_text_stays_text_in_the_draft(drafted, saved, headers, odd):
    def row(p, t, n):
        phase = f"main {odd} task" if t.block else "practice"
        return plain(p, t) | dict(zip(headers, (phase, p.number % 3, n % 2), strict=True))

    rows = cohort(row, practice=True)
    path = saved(rows, f"my {odd}.txt", quoting=csv.QUOTE_ALL)
    if "\n" in "".join(headers):  # a CSV file's header must be one line
        path.write_text(json.dumps(rows))
    found = drafted(path)
    assert found.counts() == TRUTH
    assert list(yaml.safe_load(found.text)) == ["datasets"]
