"""Folders, archives and JSON, and the files among them that hold no trials."""

import io
import json
import zipfile

import pytest

from analysed import true_counts
from relatum.core.errors import InputError
from relatum.data import limits
from relatum.data.drafting.guessing import draft_config
from relatum.data.formats.gathering import Gatherer


def save(table, folder, name="{}.csv", ids=True):
    for who, rows in table.groupby("participant"):
        (path := folder / name.format(who)).parent.mkdir(parents=True, exist_ok=True)
        rows.drop(columns=[] if ids else "participant").to_csv(path, index=False)
    return folder


def records(table):
    return json.loads(table.to_json(orient="records"))


def by_person(table):
    return [
        (who, records(rows.drop(columns="participant")))
        for who, rows in table.groupby("participant")
    ]


JSON = {
    "an array": lambda t: json.dumps(records(t), indent=2),
    "lines": lambda t: "\n".join(map(json.dumps, records(t))) + "\n",
    "nothing between": lambda t: "".join(map(json.dumps, records(t))),
    "an array of arrays": lambda t: json.dumps([records(t[:100]), records(t[100:])]),
    "results that hold trials": lambda t: json.dumps(
        [{"participant": who, "trials": rows} for who, rows in by_person(t)]
    ),
    "the id on a last row": lambda t: "\n".join(
        json.dumps([*rows, {"participant": who}]) for who, rows in by_person(t)
    ),
}


@pytest.mark.parametrize("form", JSON)
def test_json(analysed, plain, tmp_path, form):
    (tmp_path / "data.txt").write_text(JSON[form](plain), encoding="utf-8-sig")
    assert analysed(tmp_path / "data.txt").counts() == true_counts()


@pytest.mark.parametrize("name", ["{}/trials.csv", "wave 1/lab/{}.csv"])
def test_nested_folders_name_their_people(analysed, plain, tmp_path, name):
    save(plain, tmp_path / "all", name, ids=False)
    (tmp_path / "all/README.txt").write_text("The data of the pilot.\n")
    assert analysed(tmp_path / "all").counts() == true_counts()


def test_a_linked_folder_is_read_once(analysed, plain, tmp_path):
    save(plain[:48], tmp_path / "all/first")
    (tmp_path / "all/second").symlink_to(save(plain[48:], tmp_path / "elsewhere"))
    (tmp_path / "all/first/up").symlink_to("..")
    assert analysed(tmp_path / "all").counts() == true_counts()


def test_what_lies_below_a_folder_of_trials_is_asked_about(analysed, plain, tmp_path):
    folder = save(plain.query("participant != 'p03'"), tmp_path / "all")
    save(plain.query("participant == 'p03'"), folder / "late")
    with pytest.raises(InputError, match=r"deeper, as in .*late/p03.csv"):
        analysed(folder)
    found = analysed(folder, subfolders=False)
    assert "p03" not in set(found["trials"]["participant"])
    assert analysed(folder, subfolders=True).counts() == true_counts()
    assert analysed(folder, subfolders=True, ignore="late").counts() == found.counts()
    with pytest.raises(InputError, match="`ignore` lists lat, and no file"):
        analysed(folder, ignore="lat")


def test_files_without_trials_are_named_and_give_their_ages(following_advice, plain, tmp_path):
    folder = save(plain.drop(columns="age"), tmp_path / "all")
    plain[["participant", "age"]].drop_duplicates().to_csv(folder / "survey.csv", index=False)
    (folder / "empty.csv").touch()
    (folder / "header.csv").write_text("participant,item,target,response\n")
    (folder / "cut.json").write_text(json.dumps(records(plain))[:500])
    (folder / "p01.json").write_text(json.dumps(records(plain[:24])))
    found = following_advice(folder, "cut.json is JSON that is cut short")
    assert found.counts() == true_counts()
    assert found["trials"]["age"].tolist() == plain["age"].tolist()
    assert "10 read for trials, 5 set aside" in found.said
    for words in (
        "is empty: empty.csv",
        "no rows: header.csv",
        "survey.csv",
        "same name: p01.json",
    ):
        assert words in found.said


def test_a_whole_file_with_another_header_is_not_set_aside(
    analysed, following_advice, plain, tmp_path
):
    folder = save(plain, tmp_path / "all")
    save(plain.query("participant == 'p02'").rename(columns={"response": "key"}), folder)
    found = following_advice(folder, "p02.csv has no column response.*seems to hold trials")
    assert found["participants"].shape[0] == 9
    assert analysed(folder, columns={"response": ["response", "key"]}).counts() == true_counts()


@pytest.fixture
def archive(plain, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("../outside/data.csv", plain.to_csv(index=False))
        file.writestr("__MACOSX/._data.csv", b"\0\5")
    return tmp_path / "all.zip"


def test_an_archive_is_never_unpacked_to_disk(analysed, archive):
    assert analysed(archive).counts() == true_counts()
    assert list(archive.parent.iterdir()) == [archive]
    assert not (archive.parent.parent / "outside").exists()


def test_an_archive_past_the_limit_or_cut_short_is_refused(analysed, archive, monkeypatch):
    monkeypatch.setattr(limits, "MOST_EXPORT_BYTES", 5000)
    with pytest.raises(InputError, match=r"all.zip unpacks to .* the limit"):
        analysed(archive)
    archive.write_bytes(archive.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged zip archive"):
        analysed(archive)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("data.sav", b"$FL2@(#) IBM SPSS STATISTICS\0\0", "SPSS.*Export > CSV"),
        ("renamed.csv", b"$FL3\0\0", "SPSS"),
        ("s1.edat3", b"\1\2\0", "E-Prime.*E-DataAid"),
        ("s1.txt", "*** Header Start ***\r\nSubject: 1\r\n".encode("utf-16"), "ends in its header"),
        ("wide.csv", b"participant,r1,r2,r3,r4\na,1,2,1,2\n", "wide sheet.*Reshape"),
    ],
)
def test_other_programs_files_name_the_way_out(analysed, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=cause):
            analysed(source)


def test_files_that_were_joined_with_their_columns_in_another_order(analysed, plain, tmp_path):
    turned = plain[24:].iloc[:, ::-1].assign(note="late")
    (tmp_path / "joined.csv").write_text(
        plain[:24].to_csv(index=False) + turned.to_csv(index=False)
    )
    assert analysed(tmp_path / "joined.csv").counts() == true_counts()


def test_a_test_phase_in_a_file_of_its_own_is_not_set_aside(analysed, plain, tmp_path):
    folder = save(plain[plain["block"] < 3], tmp_path / "all")
    save(plain[plain["block"] == 3].rename(columns={"response": "test.keys"}), folder, "{}b.csv")
    with pytest.raises(InputError, match=r"p01b.csv has no column response"):
        analysed(folder)
    assert (
        analysed(folder, columns={"response": ["response", "test.keys"]}).counts() == true_counts()
    )


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in members.items():
            file.writestr(name, data)
    return content.getvalue()


def test_sizes_are_refused_before_any_table_is_read(analysed, tmp_path, monkeypatch):
    monkeypatch.setattr(Gatherer, "add", lambda *_: pytest.fail("a file was read"))
    with (tmp_path / "line.csv").open("wb") as file:
        file.truncate(10**9)
    inner = zipped(**{f"{n}.csv": b"0" * 9_000_000 for n in range(2)})
    middle = zipped(**{f"{n}.zip": inner for n in range(12)})
    (tmp_path / "zips.zip").write_bytes(zipped(**{f"{n}.zip": middle for n in range(12)}))
    (tmp_path / "dense.zip").write_bytes(zipped(**{"a.csv": b"0" * 11_000_000}))
    for name, cause in {"line.csv": "1,000 MB", "zips.zip": "2,000", "dense.zip": "times"}.items():
        for read in (analysed, draft_config):
            with pytest.raises(InputError, match=cause):
                read(tmp_path / name)


def test_an_endless_line_is_never_split(analysed, tmp_path):
    (tmp_path / "data.csv").write_text("item,target,response\n" + "," * 21_000_000)
    with pytest.raises(InputError, match="a line of over 10 MB"):
        analysed(tmp_path / "data.csv")
