"""Any network of a run, for a notebook. This is part of relatum's public Python interface.

    net = load_network("config.yaml", "reversal", network=0, phase=1, alpha=0.5)
    net.train([-0.5])
    net.activations(net.pairs(0.5)[:, 0])

Work in the folder that holds `results/`. Nothing there is changed.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from relatum.adaptation import encoders
from relatum.adaptation.analysis.networks import course_table
from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.design.departures import refuse_unless_allowed, rounding
from relatum.adaptation.design.experiment import MOST_NETWORKS
from relatum.adaptation.design.schedule import Continuation
from relatum.adaptation.stimuli.fitting import check_pairs
from relatum.adaptation.stimuli.images import as_channels
from relatum.adaptation.stimuli.pairs import RANGES
from relatum.adaptation.stimuli.source import TEST
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.checkpoints import load_state, weights_file
from relatum.adaptation.training.load_cell import LoadedCell
from relatum.adaptation.training.records import Measurement
from relatum.adaptation.training.schedule import Trainer
from relatum.core.configs import checked
from relatum.core.errors import InputError, listing
from relatum.core.seeds import stream

__all__ = ["Network", "load_network"]


def load_network(
    config: str | Path | Mapping[str, Any],
    experiment: str,
    /,
    network: int = 0,
    phase: int | None = None,
    **cell: float | str,
) -> "Network":
    """One network at the end of a phase: by default the last, and with 0 before any training.

    `cell` gives its `feature`, `condition` and grid values, where there are several. Weights that
    the run kept are loaded. Otherwise the network is trained from its seed, as the run does.
    """
    return Network(LoadedCell(config, experiment, cell), network, phase)


@dataclass(frozen=True)
class _Continued(Cell):
    """Other phases, on the random streams of the cell that it began as."""

    began_as: Cell | None = None

    def identity(self, network: int) -> tuple[object, ...]:
        assert self.began_as
        return self.began_as.identity(network)


class Network:
    """Made by `load_network`."""

    def __init__(self, loaded: LoadedCell, number: int, phase: int | None) -> None:
        cell = loaded.cell
        phase = len(cell.phases) if phase is None else phase
        if number not in range(MOST_NETWORKS) or phase not in range(len(cell.phases) + 1):
            raise InputError(f"Networks count from 0, and phases run from 0 to {len(cell.phases)}.")
        number, phase = int(number), int(phase)
        self._loaded, self._number = loaded, number
        self._cell = _Continued(**vars(replace(cell, kept=False)), began_as=cell)
        self._apparatus = Apparatus(self._cell, loaded.engine, loaded.device, loaded.source)
        kept = loaded.store.holding(replace(cell, kept=True), self._number, phase)
        states = [load_state(weights_file(kept.path, number, phase))] if kept else []
        self._engine = self._apparatus.start([self._number], states)
        self._records = self._own(kept.read().records, phase) if kept else []
        self._phase = phase if kept else 0
        if self._phase < phase:
            self._run(phase)
            self._compare_with_the_run()

    @property
    def phase(self) -> int:
        """How many phases it has been through."""
        return self._phase

    @property
    def theta(self) -> float:
        """Its expectation. NaN once it has diverged."""
        return float(self._engine.theta()[0])

    @property
    def history(self) -> pd.DataFrame:
        """Its measurements so far, with the columns of `networks.csv`."""
        if not self._records:
            return pd.DataFrame()
        rows = [(self._loaded.labels, self._cell, self._records)]
        return course_table(rows, self._loaded.experiment.criterion)

    def weights(self) -> dict[str, np.ndarray]:
        """A copy, with `theta`. A frozen encoder gives only its readout."""
        return self._engine.weights()[0]

    def train(self, schedule: Sequence[Any] | None = None, course: bool = False) -> pd.DataFrame:
        """Carry on with phases as a config writes them, or by default with the rest of its own.
        Returns their measurements: at each end, or with `course` after every batch."""
        first, loaded = self._phase, self._loaded
        if schedule is not None:
            point = loaded.experiment.settings_at(loaded.labels) | loaded.labels
            given = checked(Continuation, {"schedule": schedule})
            phases = given.after(self._cell.phases[:first], point)
            self._cell = self._checked(replace(self._cell, phases=phases))
        self._cell = replace(self._cell, course=course or loaded.cell.course)
        self._run(len(self._cell.phases))
        table = self.history
        return table[table["phase"] > first].reset_index(drop=True) if len(table) else table

    def pairs(
        self, rule: float, count: int = 32, feature: str | None = None, seed: int = 0
    ) -> np.ndarray:
        """Test pairs from its stimuli, as (pair, side, 3, 224, 224). Side 0 is the left image."""
        feature, source = feature or self._cell.feature, self._loaded.source
        if not -1 <= rule <= 1 or count not in range(1, 10_001):
            raise InputError("A rule lies between -1 and 1, and `count` between 1 and 10,000.")
        self._checked(replace(self._cell, feature=feature, phases=(Phase(rule, count),)))
        rows = source.draw(
            feature, float(rule), int(count), TEST, stream(seed, "notebook", feature)
        )
        return source.images(feature, rows).channels()

    def activations(
        self, images: Iterable[Any], layers: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        """Each layer's output by image, and the final one as `z`. This needs torch.

        An image is 224 × 224, grey or colour, from 0 to 1. `layers` names those to keep.
        """
        try:
            module = import_module(f"{encoders.__name__}.activations")
            array = np.stack([as_channels(each) for each in images])
        except ModuleNotFoundError:
            raise InputError("Activations need torch: install relatum's `torch` extra.") from None
        except ValueError as error:
            raise InputError(f"An image {error}.") from None
        return module.activations(
            self._engine, array, [layers] if isinstance(layers, str) else layers
        )

    def _checked(self, cell: _Continued) -> _Continued:
        experiment, catalogue = self._loaded.experiment, self._loaded.catalogue
        known = experiment.all_features() if experiment.stimuli else list(RANGES)
        if unknown := [each for each in cell.features() if each not in known]:
            raise InputError(f"There is no feature {listing(unknown)}; there is {listing(known)}.")
        if catalogue:
            check_pairs([cell], catalogue)
        refuse_unless_allowed(rounding([cell], catalogue), experiment)
        return cell

    def _own(self, records: list[Measurement], phase: int) -> list[Measurement]:
        return [each for each in records if each.network == self._number and each.phase <= phase]

    def _run(self, last: int) -> None:
        self._apparatus.cell, networks = self._cell, [self._number]
        stimuli = stimulus_table(self._cell, networks, self._loaded.source)
        trainer = Trainer(self._apparatus, self._engine, networks, stimuli)
        for phase in range(self._phase, last):
            self._records += list(trainer.run(phase))
            self._phase = phase + 1

    def _compare_with_the_run(self) -> None:
        stored = self._loaded.store.holding(self._loaded.cell, self._number, len(self._cell.phases))
        records = self._own(stored.read().records, self._phase) if stored else []
        if records and not np.isclose(records[-1].theta, self.theta, 0, 1e-3, equal_nan=True):
            raise InputError(
                f"Trained here, this network has θ = {self.theta:.4f}, and in the run it had "
                f"{records[-1].theta:.4f}: training amplifies the rounding of other hardware. To "
                "get the very networks of a run, give the experiment `keep_weights: true` and run "
                "it again."
            )
