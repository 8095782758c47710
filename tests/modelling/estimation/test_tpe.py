"""Our savings leave hyperopt's search as it is."""

import json
import subprocess
import sys

import numpy as np

from relatum.alignment.interface import Parameter
from relatum.modelling.estimation.tpe import minimise

PLAIN = """
import json, hyperopt, numpy
space = {"x": hyperopt.hp.uniform("x", 0, 1), "y": hyperopt.hp.quniform("y", 0, 2, 0.25)}
trials, rng = hyperopt.Trials(), numpy.random.default_rng(3)
loss = lambda at: (at["x"] - 0.3) ** 2 + abs(at["y"] - 1)
hyperopt.fmin(loss, space, hyperopt.tpe.suggest, 60, trials=trials, rstate=rng, verbose=False)
print(json.dumps([trials.vals["x"], trials.vals["y"]]))
"""


def test_proposals_are_those_of_plain_hyperopt():
    expected = json.loads(subprocess.check_output([sys.executable, "-c", PLAIN]))
    minimise(lambda at: at["z"], {"z": Parameter(0, 1)}, 25, np.random.default_rng(0))
    history = minimise(
        lambda at: (at["x"] - 0.3) ** 2 + abs(at["y"] - 1),
        {"x": Parameter(0, 1), "y": Parameter(0, 2, step=0.25)},
        60,
        np.random.default_rng(3),
    )
    found = [[values[name] for _, values in history] for name in "xy"]
    np.testing.assert_allclose(found, expected, rtol=1e-10)
