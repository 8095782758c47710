"""The step that asks how well people learnt: the ANOVA, the other tests, and their means."""

from collections.abc import Iterator

import pandas as pd

from relatum.behaviour import generalisation, performance
from relatum.behaviour.effects import (
    TYPES,
    against_chance,
    anova_table,
    dependence,
    direction,
    levels_left_out,
    needed,
    not_in_anova,
    tested_effects,
    undefined,
)
from relatum.behaviour.exclusions import exclusion_lines
from relatum.behaviour.generalisation import Named
from relatum.behaviour.results import Results
from relatum.behaviour.scores import (
    blocks_are_apart,
    curve_factors,
    group_means,
    scored_choices,
    scores_by,
    shown_means,
)
from relatum.behaviour.sensitivity import disagreements, sensitivity_table, shown_sensitivity
from relatum.behaviour.settings import Analysing, Trim
from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables
from relatum.data.columns import axes_of
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.import_log import NOTE
from relatum.data.info import DatasetInfo
from relatum.report import apa, display
from relatum.report.display import capital, words
from relatum.report.section import Question, Section, Table
from relatum.stats import classical
from relatum.stats.classical import Result

NO_FITS = "No model was fitted, since the files say only whether each answer was right."


def analyse(given: Tables, about: DatasetInfo, settings: Analysing) -> Tables:
    """This step's tables, from `trials`, `participants`, `scores` and `cell_scores`."""
    participants, cells = given["participants"], given["cell_scores"]
    between, kept = about.between, kept_people(participants, about)
    anova = anova_table(cells, kept, about, settings.sum_of_squares)
    outcomes = generalisation.outcomes_by_person(given["trials"], about)
    split = list(dict.fromkeys(["condition", *between]))
    groups = kept[["participant", *split]]
    kept_outcomes = groups.merge(outcomes)
    tests = list(generalisation.tests(kept_outcomes, about, settings.generalisation_by))
    if settings.tests_entropy and about.has_options and about.has_targets:
        tests += _entropy_tests(participants)
    tests += _demographic_tests(participants, kept, between, settings.tests_cell_sizes)
    if found := against_chance(cells, kept, about):
        tests.append(("accuracy_against_chance", found))
    curves = groups.merge(_curve_scores(given, about, settings.trim))
    by_block = group_means(curves, keys := ["condition", *curve_factors(about)], about)
    if about.has_targets and about.has_options:
        changed = groups.merge(_changed_targets(given["trials"], about))
        if (shares := changed.groupby(keys)["target_changed"].mean()).any():
            by_block = by_block.join(shares, keys)
    return {
        "anova": anova,
        "not_in_anova": not_in_anova(cells, kept, about),
        "sensitivity": sensitivity_table(
            anova, cells, outcomes, participants, about, settings.sum_of_squares
        ),
        "tests": pd.DataFrame(
            [(name, *result) for name, result in tests], columns=["test", *Result._fields]
        ),
        "block_means": by_block,
        "cell_means": group_means(
            groups.merge(cells[cells["in_means"]]),
            [*between, *about.within] or ["condition"],
            about,
        ),
        "cells": cell_table(participants, between),
        "generalisation": generalisation.count_table(kept_outcomes, split),
    }


def _curve_scores(given: Tables, about: DatasetInfo, trim: Trim) -> pd.DataFrame:
    """Without extra blocks and sessions, and with each session's blocks apart."""
    scores, cells = (given[name].query("in_means") for name in ("scores", "cell_scores"))
    if (factors := curve_factors(about)) == ["block"]:
        return scores
    apart = scores_by(scored_choices(given["trials"], about, trim), factors, about)
    sessions = cells[["participant", "session"]].drop_duplicates()
    return apart.merge(scores[["participant", "block"]]).merge(sessions)


def _changed_targets(trials: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """By person and block, whether a problem has one right answer there, and had another in the
    block where they last met it."""
    rows, factors = trials.query("kind == 'choice' and target_x.notna()"), curve_factors(about)
    problem = [it for it in ("participant", "reset", "item", "offered_options") if it in rows]
    rows = rows.assign(answer=rows.groupby(axes_of("target", rows), dropna=False).ngroup())
    own = rows.groupby([*problem, *factors], sort=False, dropna=False, as_index=False)["answer"]
    met = own.agg(answer="first", count="nunique")
    met["answer"] = met["answer"].where(met["count"] == 1)
    met["target_changed"] = met.groupby(problem, dropna=False)["answer"].diff().abs() > 0
    return met.groupby(["participant", *factors], as_index=False)[["target_changed"]].any()


def cell_table(participants: pd.DataFrame, between: list[str]) -> pd.DataFrame:
    """Numbers before and after exclusion, with the ages and genders of those kept."""
    rows = []
    for cell, people in participants.groupby(between) if between else [((), participants)]:
        kept = people[people["status"] == "kept"]
        row = dict(zip(between, cell, strict=True)) | {"before": len(people), "after": len(kept)}
        if "age" in people:
            row |= {"age_mean": kept["age"].mean(), "age_sd": kept["age"].std()}
        if "gender" in people:
            genders = sorted(participants["gender"].dropna().unique())
            row |= {f"gender_{each}": (kept["gender"] == each).sum() for each in genders}
        rows.append(row)
    return pd.DataFrame(rows)


def _entropy_tests(participants: pd.DataFrame) -> Named:
    status = participants["status"]
    for name, who in {
        "all": status.notna(),
        "after_age": status != "age",
        "kept": status == "kept",
    }.items():
        if name == "after_age" and "age" not in participants:
            continue
        entropy, accuracy = participants.loc[who, ["entropy", "final_accuracy"]].to_numpy(float).T
        yield f"entropy_accuracy_r_{name}", classical.correlation(entropy, accuracy)


def _demographic_tests(
    participants: pd.DataFrame, kept: pd.DataFrame, between: list[str], tests_sizes: bool
) -> Named:
    if between and "age" in kept:
        cells = kept.dropna(subset="age").groupby(between)["age"]
        yield "age_anova", classical.one_way([ages.to_numpy(float) for _, ages in cells])
    if between and tests_sizes:
        yield "cells_before_after", _before_and_after(participants, kept, between)
    if "gender" in kept:
        if tests_sizes:
            yield "gender_before_after", _before_and_after(participants, kept, ["gender"])
        if cells := [kept[name] for name in between if name != "gender"]:
            yield "gender_by_condition", classical.independence(pd.crosstab(kept["gender"], cells))


def _before_and_after(everyone: pd.DataFrame, kept: pd.DataFrame, by: list[str]) -> Result:
    """The chi-square counts those who were kept twice, and so hardly ever rejects. The exact test
    is of those who were kept against those who were not."""
    counts = pd.concat([people.groupby(by).size() for people in (everyone, kept)], axis=1).fillna(0)
    found, (before, after) = classical.independence(counts), counts.to_numpy().T
    if found.reason:
        return found
    return found._replace(p_exact=classical.exact_independence([after, before - after]))


def main(job: Job, settings: Analysing) -> None:
    """The ANOVA, the other tests, and the means behind them."""
    given, about = read_inputs(job)
    tables = analyse(given, about, settings)
    write_outputs(job, tables, about.simulated)
    lines = _console_lines(given | tables, about)
    write_text(job.output("exclusions.txt"), "\n".join(lines) + "\n")


def _console_lines(tables: Tables, about: DatasetInfo) -> Iterator[str]:
    """The page leaves the notes out, and says the same with no ids."""
    people, unused = tables["participants"], tables["not_in_anova"]
    yield from exclusion_lines(people)
    changed = list(disagreements(tables["sensitivity"]))
    if (people["status"] != "kept").any() and not changed:
        yield "No main test crosses p = .05 when the exclusions are undone."
    notes = [*levels_left_out(tables["cell_scores"], people, about)]
    for measure, rows in unused.groupby("measure", sort=False):
        notes.append(
            f"The ANOVA of {words(measure)} could not use {len(rows):,} of those who were kept: "
            f"{listing(rows['participant'], 30)}. not_in_anova.csv says why."
        )
    notes += [*undefined(tables["anova"]), *changed, *([] if about.has_responses else [NO_FITS])]
    yield from (NOTE + each for each in notes)


def report(results: Results, section: Section) -> None:
    """Add the questions on learning and generalisation. What the exclusions change goes to the
    answer that it weakens."""
    found = [_effects(results), *generalisation.questions(results)]
    rows = results.tests("sensitivity")
    is_new = rows["measure"] == "generalisation"
    found[0].doubts += disagreements(rows[~is_new])
    found[-1].doubts += disagreements(rows[is_new])
    section.questions += found
    if not results.about.measures:
        section.empty_figures += ["learning_curves", "cell_means"]


def _effects(results: Results) -> Question:
    anova, about = results.tests("anova"), results.about
    tested = tested_effects(anova)
    summaries = [_summary(results, *each) for each in tested.groupby("measure", sort=False)]
    if results.reward_is_accuracy:
        summaries.insert(1, "Reward followed accuracy exactly, so its tests are not repeated.")
    levels = [*performance.sentences(results)] or [
        "No choice during learning had a right answer or a reward."
        if (results["participants"]["status"] == "kept").any()
        else "Everyone is excluded, so there is nothing to test."
    ]
    is_untested = "block" not in about.within and results["block_means"]["block"].nunique() > 1
    if summaries and is_untested and not blocks_are_apart(about):
        summaries[0] += " Block is not a factor of this ANOVA, so learning itself was not tested."
    question = Question(
        "How well did they learn, and what affected that?",
        [*levels, *summaries],
        figures=["learning_curves", "cell_means"],
        finding=" ".join([levels[0], *summaries[:1]]),
    )
    if not (about.has_targets or about.has_rewards or summaries):
        question.finding = ""
    has_curve = not blocks_are_apart(about) and results["block_means"]["block"].nunique() > 1
    if not has_curve and (set(about.within) - {"block"} or about.curves):
        question.more_figures.append(question.figures.pop(0))
    if blocks_are_apart(about):
        question.notes.append(
            "Learning starts afresh at each `reset`, so the means by block are not a learning "
            "curve. To draw one along another column, name it under `curves`."
        )
    question.notes += levels_left_out(results["cell_scores"], results["participants"], about)
    question.doubts += undefined(anova)
    for measure, rows in results["not_in_anova"].groupby("measure", sort=False):
        question.doubts.append(
            f"The ANOVA of {words(measure)} could not use {len(rows):,} of those who were kept, "
            f"who have no {needed(measure, about)} in some cell. not_in_anova.csv names them."
        )
    for row in tested.itertuples():
        (question.sentences if row.is_significant else question.more_sentences).append(
            apa.anova_sentence(row)
        )
    for row in results["tests"].query("test == 'accuracy_against_chance'").itertuples():
        question.sentences.append(apa.statistic_sentence(subject := "Accuracy against chance", row))
        question.tables.append(apa.statistic_table(subject, {subject: row}, "tests.csv"))
    for reason, rows in tested.groupby("reason"):
        names = listing(map(display.effect_name, rows["effect"].unique()))
        question.notes.append(f"There is no sphericity test for {names}: {reason}.")
    squares = f"Type {TYPES[results.dataset.sum_of_squares]} sums of squares."
    by_sample = shown_sensitivity(results.tests("sensitivity"))
    question.tables[:0] = [
        Table("Mixed ANOVA", display.anova(anova), "anova.csv", squares),
        Table("The main tests with and without exclusions", by_sample, "sensitivity.csv"),
        Table("Means by block", shown_means(results["block_means"], about), "block_means.csv"),
        performance.overall(results),
    ]
    if about.within != ["block"]:
        by_cell = shown_means(results["cell_means"], about)
        question.tables.append(Table("Means by cell", by_cell, "cell_means.csv"))
    return question


def _summary(results: Results, measure: str, rows: pd.DataFrame) -> str:
    """A factor with two levels has one comparison, which gives its direction."""
    pairs = results["follow_ups"].query("measure == @measure and kind == 'pairwise' and by.isna()")
    more = "longer" if measure == "rt" else "higher"
    directions = {
        it.factor: direction(more, levels, it.estimate)
        for it in pairs.drop_duplicates("factor", keep=False).dropna(subset="estimate").itertuples()
        if len(levels := it.contrast.split(" - ")) == 2
    }
    effects = dict(zip(rows["effect"], rows["is_significant"], strict=True))
    said = dependence(capital(words(measure)), effects, directions)
    if any(":" in it and is_significant for it, is_significant in effects.items()):
        said += " For the direction of an interaction, see the means and “Follow-up tests” below."
    return said
