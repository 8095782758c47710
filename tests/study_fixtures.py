"""Models, people, fits and analysed tables, as fixtures."""

import re

import pandas as pd
import pytest
import yaml

from analysed import Analysed, plain_table
from relatum.alignment.config import Design
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.simulation import yet_to_answer
from relatum.core.errors import InputError
from relatum.modelling.estimation import fit_table
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.simulation.people import simulate


@pytest.fixture
def built_in():
    return lambda name, **ranges: Model(WITH_NETWORKS[name].spec(ranges))


@pytest.fixture
def own(tmp_path):
    def own(result, parameters='{"x": Parameter(0, 1)}'):
        (tmp_path / "mine.py").write_text(
            "import numpy as np\nfrom relatum.alignment.interface import Parameter\n"
            f"PARAMETERS = {parameters}\n"
            "def predict(task, parameters, rng):\n"
            "    flat = np.full((task.n_trials, task.n_options), 1 / task.n_options)\n"
            f"    return {result}\n"
        )
        return Model(ModelSpec("mine", None, str(tmp_path / "mine.py")))

    return own


@pytest.fixture
def person(built_in):
    def person(blocks=5, **truth):
        trials = trial_list(Design(blocks=blocks).resolved(), 0, 0)
        ranges = {name: (value, value) for name, value in truth.items()}
        return simulate(built_in("memory"), yet_to_answer(trials, "simulated"), ranges, 0)

    return person


@pytest.fixture
def fits_of():
    def fits_of(people, **models):
        """Each model is (k, NLL, fresh NLL)."""
        rows = [(f"p{i}", name, *values) for i in range(people) for name, values in models.items()]
        table = pd.DataFrame(rows, columns=["participant", "model", "k", "nll", "fresh_nll"])
        return fit_table.complete(table.assign(n_choices=30, at_edge=""))

    return fits_of


@pytest.fixture
def plain():
    return plain_table()


@pytest.fixture
def analysed(tmp_path):
    """A table is saved as CSV first."""

    def analysed(source, **settings):
        if isinstance(source, pd.DataFrame):
            source.to_csv(tmp_path / "data.csv", index=False)
            source = tmp_path / "data.csv"
        return Analysed(source, **settings)

    return analysed


@pytest.fixture
def following_advice(analysed):
    """Expects a refusal with this cause, adds the first line that it gives, and reads again."""

    def following_advice(source, cause, lines=1, **settings):
        with pytest.raises(InputError, match=cause) as refusal:
            analysed(source, **settings)["participants"]
        given = re.findall(r"^ {6}(\w+: .*)", str(refusal.value), re.MULTILINE)[:lines]
        assert given, refusal.value
        return analysed(source, **settings | yaml.safe_load("\n".join(given)))

    return following_advice
