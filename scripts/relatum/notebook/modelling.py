"""Fit models to a data set, and compare them by their evidence."""

import warnings
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, TypeVar

import pandas as pd
from tqdm import tqdm

from relatum.behaviour.analysis import NO_FITS
from relatum.core.errors import InputError
from relatum.core.tables import Tables
from relatum.data.files import joined_to_people, kept_people
from relatum.modelling.checks.bands import by_curve
from relatum.modelling.checks.curves import person_scores
from relatum.modelling.checks.replicates import are_led, are_needed, replicates
from relatum.modelling.estimation.evidence import evidence_or_failure
from relatum.modelling.estimation.evidence_records import Evidence, Weighing
from relatum.modelling.estimation.fit_files import failures, fittable, refuse_failing
from relatum.modelling.estimation.fit_table import from_records
from relatum.modelling.estimation.fitting import fit_or_failure
from relatum.modelling.estimation.records import Fit, Fitting
from relatum.modelling.evidence.comparison import prediction_tables
from relatum.modelling.evidence.design import design_of
from relatum.modelling.evidence.formulas import columns_named
from relatum.modelling.evidence.groups import group_tables
from relatum.modelling.evidence.hierarchy import Hierarchy
from relatum.modelling.evidence.people import evidence_table, posterior_table, weighed, winners
from relatum.modelling.evidence.priors import prior_check
from relatum.modelling.evidence.regression import Design
from relatum.modelling.evidence.sampling import Member, check_formulas
from relatum.modelling.evidence.verdicts import verdict_table
from relatum.modelling.models.model import Model
from relatum.modelling.people import new_trials, read_people
from relatum.modelling.person import LACKING, Person, with_outcomes
from relatum.modelling.selection.winners import held_by_bounds
from relatum.notebook.arguments import NAME, Models, Plan, Ranges
from relatum.notebook.data import Data, checked_data
from relatum.notebook.frames import as_stored
from relatum.notebook.messages import plain, reworded
from relatum.stats.hierarchy.fitting import sole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T", Fit, Evidence)
SHOWN = ["condition", "model", "n", "wins", "share", "ci_low", "ci_high", "status"]


class _Sample:
    """A data set's people, and those of the models that suit them."""

    def __init__(self, data: Data, plan: Plan) -> None:
        self.data, self.plan, dataset, wiring = data, plan, plan.dataset, plan.wiring
        self.trials, self.about = data._with_columns(plan.further())[:2]
        if not self.about.has_responses:
            raise InputError(NO_FITS)
        listing = wiring.listing(NAME, dataset.to_fit, dataset.models)
        found, self.lacks = read_people(self.trials, self.about, listing)
        wanted = [wiring.fitted(NAME, each) for each in dataset.to_fit]
        self.views = {each.model: each.view for each in fittable(wanted, self.lacks)}
        for each in wanted if dataset.models else ():
            if causes := [LACKING[it] for it in each.needs if it in self.lacks]:
                raise InputError(f"The model `{each.model}` cannot be fitted, since {causes[0]}.")
        self.people, self.models = list(found), plan.loaded(self.views)
        if not self.models:
            raise InputError("`models` names no model.")
        if not self.people:
            raise InputError("Nobody answered a choice between two or more options.")

    def _for_all(self, estimate: Callable[[Model, Person], T], doing: str) -> list[T]:
        """By person and then by model."""
        found: list[T] = []
        for person in tqdm(self.people, doing, unit=" people", leave=False, delay=1):
            found += [estimate(model, person) for model in self.models]
        if said := failures(refuse_failing(found), "the table"):
            warnings.warn(reworded(said), stacklevel=5)
        return found

    def fits(self) -> pd.DataFrame:
        dataset = self.plan.dataset

        def estimate(model: Model, person: Person) -> Fit:
            counts = dataset.evaluations, dataset.fresh_evaluations
            settings = Fitting(model.spec, self.plan.seed, *counts)
            return fit_or_failure(model, person.in_view(self.views[model.name]), settings)

        return self.with_people(from_records(self._for_all(estimate, "Fits")))

    def evidence(self) -> list[Evidence]:
        new = new_trials(self.trials)

        def estimate(model: Model, person: Person) -> Evidence:
            settings = Weighing(model.spec, self.plan.seed, self.plan.dataset.evidence.draws)
            seen = person.in_view(with_outcomes(self.views[model.name], self.lacks))
            return evidence_or_failure(model, seen, settings, new.get(person.participant))

        return self._for_all(estimate, "Evidence")

    def members(self, records: list[Evidence], design: Design) -> list[Member]:
        found = []
        for model in self.models:
            own = [it for it in records if it.model == model.name]
            view = with_outcomes(self.views[model.name], self.lacks)
            people = [it.in_view(view) for it in self.people]
            formulas = self.plan.dataset.effects.get(model.name, {})
            found += [Member(own, design, formulas, model, people)] if design.participants else []
        return found

    def replicated(self, hierarchy: Callable[[], Hierarchy]) -> pd.DataFrame:
        """Each person's scores beside those of learners from their posteriors."""
        about, seed, drawn = self.about, self.plan.seed, {}
        if are_needed(about.curves, about.within, self.lacks):
            for member, alone in zip(hierarchy().members, hierarchy().alone, strict=True):
                drawn[member.name] = replicates(member, alone, are_led(self.lacks), seed)
        return person_scores(self.trials, about, drawn, seed)

    def with_people(self, table: pd.DataFrame) -> pd.DataFrame:
        return as_stored(joined_to_people(table, self.data.participants, self.about), self.about)


@plain
def fit(
    data: Data, models: Models = None, *, ranges: Ranges | None = None, seed: int = 0
) -> pd.DataFrame:
    """Each model's best fit to each person, as fits.csv. A model is a name, the path of a .py file
    or a class. `ranges` narrows or fixes parameters, as `{"delta": {"beta": (0, 10)}}`."""
    return _Sample(data, checked_data(data)._plan.changed(models, seed, ranges=ranges)).fits()


class Comparison:
    """What `compare` returns. `evidence`, `posteriors`, `shares` and `winners` are DataFrames with
    the columns of the result files of those names, as are the tables below."""

    def __init__(self, sample: _Sample, records: list[Evidence]) -> None:
        self._sample, about, tables = sample, sample.about, sample.data._tables
        kept = kept_people(tables["participants"], about)
        self._kept = kept[["participant", "condition"]]
        evidence = evidence_table(records)
        self.evidence = sample.with_people(evidence)
        self.posteriors = sample.with_people(posterior_table(records, evidence))
        is_kept = evidence["participant"].isin(self._kept["participant"])
        self._records = list(compress(records, is_kept))
        self._judged = evidence[is_kept].reset_index(drop=True)
        won, dataset = self._kept.merge(winners(self._judged)), sample.plan.dataset
        columns = columns_named(dataset.effects, dataset.columns_of)
        counted = kept[kept["participant"].isin(weighed(self._judged))]
        self._design = design_of(counted, sample.trials, about, columns)
        if len(sample.models) > 1 or not self._design.participants:
            found = self._hierarchy.share_tables(won)
        else:  # which has everyone, so its population can wait until it is asked for
            whole = sole(self._design.conditions), self._design, [sample.models[0].name]
            found = group_tables(*whole, won) | {"prior_check": prior_check([])}
        self._of_shares = found | {"winners": won}
        self.shares = as_stored(self._of_shares["shares"], about)
        self.winners = as_stored(self._of_shares["winners"], about)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        members = self._sample.members(self._records, self._design)
        return Hierarchy.sampled(self._design, members, self._sample.plan.seed)

    @cached_property
    @plain
    def _estimates(self) -> Tables:
        return self._hierarchy.estimate_tables()

    @property
    def population(self) -> pd.DataFrame:
        """Each parameter's mean in the population, by condition."""
        return as_stored(self._estimates["population"], self._sample.about)

    @property
    def pooled(self) -> pd.DataFrame:
        """Each person's values, shrunk towards the population's."""
        return self._sample.with_people(self._estimates["pooled"])

    @property
    def effects(self) -> pd.DataFrame:
        """The effects on parameters that `compare` was asked for."""
        return as_stored(self._estimates["effects"], self._sample.about)

    @cached_property
    def _tables(self) -> Tables:
        given = self._kept, self._sample.data._tables["scores"], self._sample.about
        own = self._sample.replicated(lambda: self._hierarchy)
        curves = {"predictive_curves": by_curve(own, self._kept, self._sample.lacks)}
        return self._of_shares | prediction_tables(self._records, self._judged, *given) | curves

    @cached_property
    @plain
    def verdicts(self) -> pd.DataFrame:
        """The checks in words. One needs the best fits, so the first use takes a while."""
        bounded = held_by_bounds(self._sample.fits(), self._kept)
        found = verdict_table(self._judged, self._tables, bounded, self._sample.lacks)
        return as_stored(found.assign(detail=found["detail"].map(reworded)), self._sample.about)

    @plain
    def plot(self, name: str = "model_shares") -> "Figure":
        """The figure `model_shares`, `population`, `effects`, `posterior_predictive`, `held_out` or
        `prior_check`."""
        from relatum.notebook import plots  # whoever plots nothing is spared matplotlib

        tables = self._estimates if name in ("population", "effects") else self._tables
        return plots.of_evidence(name, tables, self._sample.about)

    def __repr__(self) -> str:
        who = "simulated people" if self._sample.about.simulated else "people"
        holds = self._judged["status"].isin(["ok", "outclassed"])
        lines = [f"The models' shares among {self._judged['participant'].nunique():,} {who}"]
        lines.append(
            self._of_shares["shares"][SHOWN].to_string(index=False, float_format="{:.2f}".format)
        )
        if not holds.all():
            lines.append(f"{(~holds).sum():,} estimates do not hold: see `reason` in `.evidence`.")
        if count := self._design.incomplete:
            lines.append(f"Left out for lacking a value that `effects` names: {count:,}.")
        if (self.shares["status"] != "ok").any():
            lines.append(reworded(f"There are no shares, since {self.shares['reason'].iloc[0]}."))
        return "\n".join(lines)


@plain
def compare(
    data: Data,
    models: Models = None,
    *,
    effects: Mapping[str, Mapping[str, str]] | None = None,
    draws: int | None = None,
    ranges: Ranges | None = None,
    seed: int = 0,
) -> Comparison:
    """Each model's evidence for each person, and its share among those who were kept. `effects`
    has formulas, as `{"delta": {"rate": "group + anxiety"}}`. `draws` are the runs of a model for
    each person, 4,096 by default. The rest is as for `fit`."""
    evidence = None if draws is None else {"draws": draws}
    keys = {"ranges": ranges, "evidence": evidence, "effects": effects}
    sample = _Sample(data, checked_data(data)._plan.changed(models, seed, **keys))
    for model in sample.models:
        check_formulas(model, sample.plan.dataset.effects.get(model.name, {}))
    return Comparison(sample, sample.evidence())
