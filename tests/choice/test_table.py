"""A task's table: what is read, what is refused, and what each person is given."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic import ValidationError
from scipy.stats import binomtest

from choosing import with_task
from relatum.choice.browser.site import write_materials
from relatum.core.errors import InputError

CLEAN = """block,item,options,target,rewards,probabilities,set_size
1,été,a|b,a,2|1.5,0.8|0.25,2
2,hiver,a|b,b,1000|-1,0.5|1,3
"""
TWO = "item,options,target\nx,a|b,a\n"


def given_to(protocol, number):
    return [(it.row.item, it.options, it.payoffs) for it in protocol.trial_list(number)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        f"My task\n\n{CLEAN},,,,,,\n".replace("item,options", " Item , OPTIONS ").encode(
            "utf-8-sig"
        ),
        CLEAN.replace("a|b,a", "a | b,A").replace("0.8|0.25", "80%|25 %").replace("\n1,", "\n1.0,"),
        CLEAN.replace("rewards,probabilities", "Reward,reward probabilities"),
    ],
)
def test_a_table_as_people_save_it_is_the_same_task(tmp_path, saved):
    clean = with_task(tmp_path, CLEAN).protocol(0)
    assert [(it.item, it.rewards, it.probabilities) for it in clean.table.rows] == [
        ("été", (2, 1.5), (0.8, 0.25)),
        ("hiver", (1000, -1), (0.5, 1)),
    ]
    assert with_task(tmp_path, saved).protocol(0).values == clean.values


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for line in CLEAN.splitlines():
        book.active.append([int(it) if it.isdigit() else it for it in line.split(",")])
    book.save(path := tmp_path / "task.xlsx")
    expected = with_task(tmp_path, CLEAN).protocol(0).id
    assert with_task(tmp_path, "", task=str(path)).protocol(0).id == expected


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        (f"{TWO}\ny,a|b,c", {}, "row 4: `target` is 'c', and none of a, b"),
        (f"{TWO}y,a;b,a", {}, "row 3: `options` is 'a;b', and needs two options or more"),
        (f"{TWO}y,a|a,a", {}, "row 3: .* has an option twice"),
        (f"{TWO}y,a,b,a", {}, "row 3: has more cells than headers"),
        (f"{TWO}y,a|b,", {}, "row 3: it has no `target` or rewards"),
        (f"{TWO}y,a|b|c,a", {"keys": ["f", "j"]}, "row 3: it has 3 options, and `keys` has 2"),
        (f"{TWO}y.png,a|b,a", {}, "row 3: 'y.png' is no file in"),
        (f"{TWO}y.wav,a|b,a", {}, "row 3: 'y.wav' cannot be shown"),
        (f"{TWO}{'y' * 501},a|b,a", {}, "row 3: .* over 500 characters"),
        ("kind,options\nlearn,a|b", {}, "row 2: `kind` is 'learn'"),
        ("kind,item,target\nstudy,x,a", {}, "no trial of the kind choice or test"),
        ("options,probabilities\na|b,80|20", {}, "row 2: .* Write 80% with its sign"),
        ("options,probabilities\na|b,0.8", {}, "row 2: .* a number for each of the 2 options"),
        ("options,rewards\na|b,1|NA", {}, "row 2: in `rewards`, 'NA' is not a number"),
        ('options,rewards\na|b,"1,000|0"', {}, "row 2: .* decimal mark or a thousands mark"),
        ("options,rewards\na|b,1|0", {"feedback": "verdict"}, "cannot be a `verdict`"),
        ("options,n_trials\na|b,0", {}, "row 2: `n_trials` is '0'"),
        ("options,n_trials\na|b,2000\na|b,1", {}, "2,001 trials; the limit is 2,000"),
        ("options\n" + "a|b\n" * 5001, {}, "over 5,000 rows"),
        ("block,options\nA,a|b\n,a|b", {}, "row 3: `block` is empty"),
        ("block,options\nA,a|b\nB,a|b\nA,a|b", {}, "row 4: the block 'A' comes again"),
        ("item,options,answer\nx,a|b,a", {}, "it has `answer`, and no `target`"),
        ("options,Gender\na|b,f", {}, "a column `gender` of their own"),
        ("options,reward,rewards\na|b,1|0,1|0", {}, "two columns stand for rewards"),
        ("item,options\n", {}, "no row below its header"),
        (TWO, {"conditions": ["group"]}, "`conditions` names group"),
        ("options,g\na|b,x\na|b,y\na|b,y", {"conditions": "g"}, "1 in x, 2 in y"),
        ("options,g\na|b,x\na|b,y", {"between": ["g"]}, r"conditions: \[g\]"),
        ("options,g\na|b,x", {"questions": {"G": "Why?"}}, "G is a column's name"),
    ],
    ids=lambda it: str(it)[:30],
)
def test_a_refusal_names_the_row_and_the_cause(tmp_path, table, keys, words):
    with pytest.raises(InputError, match=words):
        with_task(tmp_path, table, **keys).protocol(0)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"deadline": 2}, "2 s is 2000"),
        ({"keys": ["f", "F"]}, "twice"),
        ({"keys": ["f", "shift"]}, "is no key"),
        ({"shuffle": ["sides", "options"]}, "not both"),
        ({"keep": {"block": 1}}, "only be for a `trials` source"),
    ],
)
def test_faulty_keys(tmp_path, keys, words):
    with pytest.raises(ValidationError, match=words):
        with_task(tmp_path, TWO, **keys)


def test_pictures_are_real_ones_and_their_names_tell_nothing(tmp_path):
    (tmp_path / "my pictures").mkdir()
    Image.new("RGB", (4, 4), "red").save(source := tmp_path / "my pictures/Right_Answer.PNG")
    table = "item,options,target\nx,my pictures\\right_answer.png|b,my pictures\\right_answer.png"
    protocol = with_task(tmp_path, table).protocol(0)
    (site := tmp_path / "site").mkdir()
    told = write_materials(site, protocol, 2)
    (copy,) = site.glob("*/*")
    assert copy.read_bytes() == source.read_bytes()
    assert "right_" not in json.dumps([told, protocol.values, copy.name]).lower()

    Image.new("RGB", (4, 4), "blue").save(source)
    assert with_task(tmp_path, table).protocol(0).id != protocol.id
    source.write_text("a private file")
    with pytest.raises(InputError, match=r"row 2: .* is not a PNG"):
        with_task(tmp_path, table).protocol(0)


def test_by_default_an_order_that_means_something_is_kept(tmp_path):
    drifting = "options,probabilities\nL|R,0.1|0.9\nL|R,0.2|0.8\nL|R,0.3|0.7"
    assert with_task(tmp_path, drifting).protocol(0).design.shuffle == []
    assert with_task(tmp_path, f"{TWO}y,a|b,b").protocol(0).design.shuffle == ["trials"]
    target_first = with_task(tmp_path, f"{TWO}y,b|a,b").protocol(0)
    firsts = [
        it.options[0] == it.row.target for n in range(50) for it in target_first.trial_list(n)
    ]
    assert binomtest(sum(firsts), len(firsts)).pvalue > 0.001


def test_rewards_are_drawn_with_their_probabilities_and_apart(tmp_path):
    table = "options,rewards,probabilities,n_trials\na|b|c,5|-2|1,0.8|0.3|0,500"
    protocol = with_task(tmp_path, table, shuffle=["sides"]).protocol(0)
    lists = [protocol.trial_list(number) for number in range(8)]
    paid = np.array([[it.payoffs[name] for name in "abc"] for each in lists for it in each])
    assert [set(it) for it in paid.T] == [{0, 5}, {0, -2}, {0}]
    a, b, _ = (paid != 0).T
    for won, chance in ((a, 0.8), (b, 0.3), (a & b, 0.24)):
        assert binomtest(int(won.sum()), len(won), chance).pvalue > 0.001
    sides = [{it.options for it in each} for each in lists]
    assert set(map(len, sides)) == {1} and len(set.union(*sides)) > 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["study", "choice", "test"]), min_size=1), max_size=4),
    st.sets(st.sampled_from(["trials", "blocks", "options"])),
    st.integers(0, 50),
)
def test_a_list_has_the_rows_of_its_condition_once(tmp_path_factory, blocks, shuffle, number):
    rows = [
        (f"{block},{kind},{block}-{i}{level},a|b|c,a,{level}", level)
        for block, kinds in enumerate([*blocks, ["choice", "choice"]], 1)
        for i, kind in enumerate(kinds)
        for level in (["x", "y"] if i % 2 else [""])
    ]
    table = "\n".join(["block,kind,item,options,target,g", *(row for row, _ in rows)])
    folder = tmp_path_factory.mktemp("task")
    dataset = with_task(folder, table, conditions=["g"], shuffle=list(shuffle))
    trials = (protocol := dataset.protocol(3)).trial_list(number)
    own = [row.split(",") for row, level in rows if level in ("", "xy"[number % 2])]
    assert Counter(it.row.item for it in trials) == Counter(it[2] for it in own)
    assert given_to(dataset.protocol(3), number) == given_to(protocol, number)
    for name in {it[0] for it in own}:  # study still comes before its test
        kinds = [it.row.kind for it in trials if it.row.block == name]
        assert kinds == [it[1] for it in own if it[0] == name]
    counted = [it.block for it in trials if it.options]
    assert counted == sorted(counted) and set(counted) == set(range(1, protocol.planned[0] + 1))
    assert shuffle or [it.row.item for it in trials] == [it[2] for it in own]


def test_a_task_keeps_its_id_from_version_to_version(tmp_path):
    """People's records hold this id, so a study that has begun would be refused with another."""
    table = Path(__file__).parents[2] / "config/studies/bandit.csv"
    table = table.read_text("utf-8").translate(str.maketrans("●▲", "AB"))
    protocol = with_task(tmp_path, table, shuffle=["sides", "blocks"]).protocol(0)
    assert protocol.id == "44bfe20166ab6abf"


def test_the_methods_count_no_block_of_practice(tmp_path):
    table = "block,kind,item,options,target\nwarm-up,practice,p,a|b,a\n1,,x,a|b,a\n2,,y,a|b,b\n"
    said = with_task(tmp_path, table).protocol(0).description("They")
    assert said.startswith("They took 2 blocks, with a total of 1 practice trial (not analysed)")
