"""The order task from each source to the report."""

from dataclasses import asdict

import pandas as pd
import pytest

from collecting import start
from relatum.adaptation.analysis.pathways import LEARNT
from relatum.adaptation.browser.protocol import ANSWERS
from relatum.adaptation.dataset import OrderDataset
from relatum.adaptation.design.trial_lists import OPTIONS
from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.records import RECORD
from relatum.stats.logistic import Threshold
from support import Project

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


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lab") / "my project", warm=True)
    for number in range(3):
        take_part(project.folder, number)
    project.configure(adaptation={"datasets": {"people": PEOPLE, "simulated": SIMULATED}}).run()
    return project


def test_networks_write_the_same_tables(lab):
    people, networks = (lab.table(f"adaptation/people/{it}trials.csv") for it in ("", "network_"))
    shared = people.columns.drop(["age", "gender", "rt", "response_x"])
    pd.testing.assert_frame_equal(people[shared], networks[shared], check_dtype=False)
    assert networks["response_x"].notna().equals(people["response_x"].notna())
    assert networks["simulated"].all()
    assert set(LEARNT) | set(LEARNT.values()) < set(lab.table("adaptation/people/pathways.csv"))
    columns = ["feature", *asdict(Threshold()), "n"]
    assert list(lab.table("adaptation/people/thresholds.csv")) == columns


def test_simulated_people_are_labelled_and_the_design_is_called_unpiloted(lab):
    for path in lab.result("adaptation/simulated").rglob("*.csv"):
        assert pd.read_csv(path)["simulated"].all(), path
    assert "simulated" not in lab.table("adaptation/people/classes.csv")
    page = lab.result("report.html").read_text()
    assert page.count("has not been piloted") >= 2
    assert "How many people would it take?" in page
    assert "000000000001" not in page  # a participant's id


def test_a_new_person_trains_one_network_and_an_export_reads_back(lab):
    def trained():
        files = lab.result("adaptation/people/trained").iterdir()
        return {(it.name, it.stat().st_mtime_ns) for it in files}

    before = trained()
    take_part(lab.folder, 3)
    lab.run("results/adaptation/people/classes.csv")
    assert (len(before), len(trained() - before), len(trained())) == (3, 1, 4)

    export = lab.table("adaptation/people/trials.csv").rename(columns=str.upper)
    export["QUESTION"] = export["QUESTION"].str.title()
    export.to_csv(lab.folder / "export.csv", sep=";", decimal=",", index=False)
    lab.configure(adaptation={"datasets": {"again": {"trials": "export.csv"}}})
    lab.run("results/adaptation/again/classes.csv")
    for name in ("classes", "network_classes"):
        again, first = (lab.table(f"adaptation/{it}/{name}.csv") for it in ("again", "people"))
        pd.testing.assert_frame_equal(again, first[list(again)])
