"""The order task from each source to the report."""

from dataclasses import asdict

import pandas as pd

from collecting import start
from reading_the_page import holds_together
from relatum.adaptation.analysis.pathways import LEARNT
from relatum.adaptation.browser.protocol import ANSWERS
from relatum.adaptation.dataset import OrderDataset
from relatum.adaptation.design.trial_lists import OPTIONS
from relatum.adaptation.people.trials import as_lists, people_trials
from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.records import RECORD
from relatum.core.job import Job
from relatum.data.description import write_trials
from relatum.data.trials import read_trials
from relatum.stats.logistic import Threshold

DESIGN = {"alpha": [0.2, 0.8], "pairs": 2, "blocks": 1, "choices": 2, "probes": 1}
PEOPLE = {"collect": {"participants": 8}, "design": DESIGN}
POWER = {"networks": 2, "replicates": 2, "sample_sizes": [40], "threshold": 0.4, "slope": 10}
SIMULATED = {"simulate": {"participants": 4}, "design": DESIGN, "power": POWER, "extras": ["power"]}


def take_part(folder, number):
    """With right order choices, and the same first answer to each probe."""
    dataset, database = OrderDataset(**PEOPLE), Database(folder / "collected/people")
    admission = Admission(database, protocol := dataset.protocol(0), dataset.collect)
    first = start(protocol, number)
    own = admission.claim(RECORD.validate_python(first), str(number)).list
    plan, records = protocol.trial_list(own), []
    for i, (question, target) in enumerate(zip(plan["question"], plan["target_x"], strict=True)):
        name = target if question == "order" else next(iter(OPTIONS[question]), None)
        answer = {"response": name and ANSWERS.index(name), "rt": name and 900 + i + number}
        common = {"relatum": 1, "run": first["run"], "trial": i + 1, "trial_type": "shown"}
        rest = {"elapsed": 2000 * i, "item": own, "home": None, "others": [], "clicks": []}
        records.append(RECORD.validate_python(common | answer | rest))
    admission.save(records, str(number))
    database.close()


def test_simulated_people_reach_the_report_with_their_label(project):
    project.configure(adaptation={"datasets": {"simulated": SIMULATED}}).run()
    for path in project.result("adaptation/simulated").rglob("*.csv"):
        assert pd.read_csv(path)["simulated"].all(), path
    page = project.result("report.html").read_text()
    for text in ("has not been piloted", "How many people would it take?", "the same trials"):
        assert text in page
    holds_together(page)
    assert "has not been piloted" in project.console
    latex = project.result("adaptation/simulated/tables.tex").read_text()
    assert "People by pathway" in latex and "Threshold of the networks" in latex


def test_each_new_person_trains_one_network_which_writes_the_same_tables(project):
    def trained():
        project.run("results/adaptation/people/classes.csv")
        files = project.result("adaptation/people/trained").iterdir()
        return {(it.name, it.stat().st_mtime_ns) for it in files}

    def table(name):
        return project.table(f"adaptation/people/{name}.csv")

    project.configure(adaptation={"datasets": {"people": PEOPLE}})
    take_part(project.folder, 1)
    take_part(project.folder, 2)
    before = trained()
    take_part(project.folder, 0)
    after = trained()
    assert (len(before), len(after - before), len(after)) == (2, 1, 3)

    people, networks = table("trials"), table("network_trials")
    shared = people.columns.drop(["age", "gender", "rt", "response_x"])
    pd.testing.assert_frame_equal(people[shared], networks[shared], check_dtype=False)
    assert networks["response_x"].notna().equals(people["response_x"].notna())
    assert networks["simulated"].all()
    assert list(table("classes")["pathway"].isin(["not_learnt", "no_reversal"])) == [False] * 3
    assert {*LEARNT, *LEARNT.values()} < set(table("pathways"))
    assert list(table("thresholds")) == ["feature", *asdict(Threshold()), "n"]

    # The table as a spreadsheet might save it is a source, and gives networks the same lists.
    export, again = project.folder / "export.csv", project.folder / "again"
    retyped = people.assign(question=people["question"].str.title()).rename(columns=str.upper)
    retyped.to_csv(export, sep=";", decimal=",", index=False)
    reading = OrderDataset(trials=str(export)).reading()
    trials, account = read_trials(export, reading)
    write_trials(again, trials, reading, account)
    found = as_lists(people_trials(Job([again / "trials.csv", again / "about.json"], [])))
    assert {who: own.tobytes() for who, own in found.items()} == {
        who: own.tobytes() for who, own in as_lists(people).items()
    }
