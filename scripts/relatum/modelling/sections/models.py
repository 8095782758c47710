"""Which model wins, and whether to believe it."""

from collections.abc import Iterator

import pandas as pd

from relatum.core.errors import listing
from relatum.modelling.display import SHOWN, shown_selection
from relatum.modelling.impostors.settings import OUTCOMES
from relatum.modelling.sections.results import ModelResults, verdicts_in
from relatum.modelling.selection.verdicts import CANNOT_BE_MADE, DECISIVE, NO_WINNER, exceedance
from relatum.report.apa import statistic_sentence, statistic_table
from relatum.report.display import capital, joined, people, percent
from relatum.report.section import Question, Table, Verdict
from relatum.report.tables import checks

FEW = 20  # people, below which a verdict says that they are few
CLEAR, MISSES = " is the commonest", "misses the data"
MORE_FIGURES = (
    *("selection", "luck", "population", "held_out", "posterior_predictive", "prior_check"),
    "impostor_accuracy",
)
# By check, the verdicts that weaken an answer whichever model they are about.
DOUBTED = {
    "evidence": ("some do not hold", NO_WINNER),
    "selection": ("depends on the criterion", NO_WINNER),
    "refitting noise": ("selection depends on refitting noise",),
    "prior ranges": ("the leader depends on the ranges",),
    "posterior predictive": ("every model misses",),
}


def _meaning(results: ModelResults, model: str) -> str:
    if not (entry := results.models.get(model)):
        return "A model of the table of fits."
    if entry.custom:
        return f"Your model, from {entry.custom.file}."
    return f"{entry.meaning}. {results.wording.origins.get(model, '')}".strip()


def generators(results: ModelResults) -> str:
    """In words, how many of a simulated cohort follow each model."""
    counts = results["generating_parameters"]["generator"].value_counts()
    return joined(f"{n:,} {'follows' if n == 1 else 'follow'} `{it}`" for it, n in counts.items())


def fitted(results: ModelResults) -> list[str]:
    """The models of the config that the trials turned out to suit."""
    return [it for it in results.dataset.to_fit if it in set(results["fits"]["model"])]


def _leaders(table: pd.DataFrame) -> pd.DataFrame:
    """By condition, from the shares by evidence or the selection by AIC."""
    ranked = table.sort_values("protected_exceedance", ascending=False, kind="stable")
    return ranked.drop_duplicates("condition").set_index("condition").sort_index()


def _how_many(count: int) -> str:
    return f"only {people(count)}" if count < FEW else people(count)


def _winners(leaders: pd.DataFrame, verdict: str, every: int) -> str:
    """Of conditions that have the same leader and verdict, in plain words."""
    names, model, count = list(leaders.index), f"`{leaders['model'].iloc[0]}`", leaders["n"].sum()
    is_clear = verdict.endswith(CLEAR)
    where = (
        f"{'every' if is_clear else 'any'} condition" if len(names) == every > 1 else joined(names)
    )
    where = "" if names == ["all"] else f" in {where}"
    everyone = people(count) if is_clear else _how_many(count)
    support = f"is the best for {leaders['wins'].sum():,} of {everyone}"
    if "ci_low" in leaders:  # by evidence, which estimates frequencies in the population
        shares = leaders["share"].map(percent)
        estimated = joined(shares + " in " + shares.index if names[1:] else shares)
        support = f"describes an estimated {estimated}, judging by {everyone}"
        support = support.replace("%", "% of the population", 1)
    if is_clear:
        if "ci_low" not in leaders and leaders["wins"].sum() < count:
            support += (
                ". The verdict rests on how much better it fits each person, and not on that "
                "count: the probability that it is the commonest model is "
                f"{'at least ' * bool(names[1:])}"
                f"{exceedance(leaders['protected_exceedance'].min())}"
            ).replace("at least >", ">")
        return f"The model {model} is the clear winner{where}: it {support}."
    if verdict == NO_WINNER:
        return (
            f"No model can be named the winner{where}, since too many of the estimates for these "
            f"{people(count)} are unreliable."
        )
    reason = "another way of comparing the models does not confirm that lead"
    if (leaders["protected_exceedance"] < DECISIVE).all():
        reason = "a lead of that size could be chance"
    return f"No model is a clear winner{where}: {model} {support}, but {reason}."


def _answer(leaders: pd.DataFrame, verdicts: list[Verdict], check: str) -> str:
    said = leaders.index.map({it.subject: it.verdict for it in verdicts if it.check == check})
    groups = leaders.groupby([said, leaders["model"].where(said != NO_WINNER, "")])
    parts = [_winners(rows, verdict, len(leaders)) for (verdict, _), rows in groups]
    parts.sort(key=lambda each: each.startswith("No model"))
    return " ".join(parts) or "There are no two models with fits to compare."


def _is_doubt(each: Verdict, leaders: pd.Series, criterion: str) -> bool:
    if each.check == "predictive":
        is_leader = each.subject in {f"{model}, {name}" for name, model in leaders.items()}
        return is_leader and each.verdict == MISSES
    if each.check == "edges":
        return each.subject in set(leaders)
    if each.check == "impostors":
        return each.verdict != OUTCOMES["not"] and each.subject.startswith(f"by {criterion}")
    if each.check == "held out" and each.verdict.endswith(" predicts best"):
        return each.verdict != f"{leaders.get(each.subject.split(', ', 1)[1])} predicts best"
    if each.check == "held out":  # one trial a person says little
        return (
            each.verdict == "none clearly beats guessing" and "generalisation," not in each.subject
        )
    return each.verdict in DOUBTED.get(each.check, ()) and "without memory" not in each.subject


def _in_words(each: Verdict) -> str:
    subject = "" if each.subject in ("all", "estimates") else f" ({each.subject})"
    if each.verdict == NO_WINNER:
        criterion = "evidence" if each.check == "evidence" else "AIC"
        return f"No winner is named by {criterion}{subject}. {each.detail}"
    opening = {
        "predictive": f"The leading model {each.verdict}{subject}",
        "edges": f"The parameters of `{each.subject}` often end at the edge of their range",
        "evidence": "Some estimates of model evidence are unreliable",
        "selection": f"The winner {each.verdict}{subject}",
        "posterior predictive": f"In the posterior predictive check, {each.verdict}{subject}",
        "held out": f"On held-out trials{subject}, {each.verdict}",
        "impostors": f"The impostor test of the finding that {each.subject.partition(', ')[2]}: "
        f"{each.verdict}",
    }.get(each.check, f"{capital(each.verdict)}{subject}")
    return f"{opening}{':' if each.check == 'edges' else '.'} {each.detail}"


def _failures(results: ModelResults) -> Iterator[str]:
    fits, people = results["fits"], results["participants"]
    for model, rows in fits.groupby("model", sort=False):
        if len(failed := rows[rows["status"] == "failed"]):
            yield f"The {model} fit failed for {listing(failed['participant'], 30)}."
        if len(short := rows[rows["status"] == "unsettled"]):
            yield f"The {model} search did not settle for {listing(short['participant'], 30)}."
        if partly := ((rows["status"] != "failed") & (rows["failed_evaluations"] > 0)).sum():
            yield f"Some evaluations were not finite in {partly:,} {model} fits."
    unfitted = people[
        (people["status"] == "kept") & ~people["participant"].isin(fits["participant"])
    ]
    if len(unfitted):
        yield f"No model could be fitted to {listing(unfitted['participant'], 30)}."


def _notes(results: ModelResults) -> Iterator[str]:
    for model, rows in results["edges"].groupby("model", sort=False):
        counts = listing(
            f"{it.parameter} in {it.at_edge} of {it.n:,} fits" for it in rows.itertuples()
        )
        yield f"Parameters of `{model}` ended at an edge of their range: {counts}."
    if "evidence" in results.dataset.extras:
        for model, rows in (
            results["evidence"].query("failed_runs > 0").groupby("model", sort=False)
        ):
            yield (
                f"{model} gave NaN in up to {(rows['failed_runs'] / rows['draws']).max():.1%} of a "
                "person's runs. In its evidence those have a likelihood of 0."
            )


def _is_about(subject: str, condition: str) -> bool:
    ends = (f", {condition}", f" most often in {condition}")
    return condition in (subject, "all") or subject.endswith(ends)


def _belief(doubted: list[Verdict], winners: pd.Series) -> str:
    """The gravest doubts about the clear winners, by condition, in a few words."""
    grave = {
        "`{}` does not behave like the people": (MISSES, "every model misses"),
        "`{}` would also have won if people had followed a rival model": (
            OUTCOMES["too"],
            OUTCOMES["less"],
        ),
    }
    found = []
    for text, kinds in grave.items():
        subjects = [each.subject for each in doubted if each.verdict in kinds]
        hit = winners[[any(_is_about(it, name) for it in subjects) for name in winners.index]]
        for model, own in hit.groupby(hit):
            where = f" in {joined(own.index)}" if len(own) < list(winners).count(model) else ""
            found.append(text.format(model) + where)
    return f"But {joined(found)}." if found else "Some checks weaken that."


def _reconciled(table: pd.DataFrame, verdicts: list[Verdict]) -> pd.DataFrame:
    """A miss that the posterior predictive check finds stands, though the best fits show none."""
    missed = [it.subject for it in verdicts if it.verdict == "every model misses"]
    is_missed = table["subject"].map(lambda it: it.partition(", ")[2]).isin(missed)
    rows = table[is_missed & (table["check"] == "predictive") & (table["verdict"] != MISSES)]
    rows = rows.assign(
        verdict="misses in the posterior predictive check",
        detail=[f"By the best fits alone: {it.verdict}. {it.detail}" for it in rows.itertuples()],
    )
    return pd.concat([table.drop(rows.index), rows]).sort_index()


def _selection(results: ModelResults) -> dict[str, pd.DataFrame]:
    """The leaders by each check that names any. The first, evidence, is to be trusted over AIC."""
    by_aic = _leaders(results["selection"].query("model_set == 'all' and criterion == 'aic'"))
    if "evidence" not in results.dataset.extras or results["evidence/shares"]["share"].isna().all():
        return {"selection": by_aic}
    leaders = _leaders(results["evidence/shares"])
    leaders["model"] = leaders["model"].where(leaders["share"].notna(), "")
    return {"evidence": leaders, "selection": by_aic}


def question(results: ModelResults) -> Question:
    """The question of which model wins, with every check that bears on it."""
    extras = results.dataset.extras
    kinds = {"evidence": "Model evidence", "": "Best fits", "impostors": "Impostors"}
    files = {
        f"{it}/verdicts".lstrip("/"): title for it, title in kinds.items() if not it or it in extras
    }
    verdicts = [each for name in files for each in verdicts_in(results[name])]
    by_check = _selection(results)
    (check, leaders), by_aic = next(iter(by_check.items())), by_check["selection"]
    criterion = "evidence" if check == "evidence" else "AIC"
    doubted = [each for each in verdicts if _is_doubt(each, leaders["model"], criterion)]
    doubts = [*_failures(results), *map(_in_words, doubted)]
    if any(it and it != by_aic["model"].get(name) for name, it in leaders["model"].items()):
        doubts.append(f"AIC favours another model. {_answer(by_aic, verdicts, 'selection')}")
    clear = [it.subject for it in verdicts if it.check == check and it.verdict.endswith(CLEAR)]
    winners = leaders.loc[leaders.index.isin(clear), "model"]
    said = [_answer(leaders, verdicts, check)]
    if set(results["fits"]["model"]) - set(winners) == {"random"} and winners.nunique() == 1:
        said.append("Its only rival was guessing.")
    said += [_belief(doubted, winners)] if len(winners) and doubts else []
    finding = " ".join(said) if len(leaders) and results["fits"]["model"].nunique() > 1 else ""
    if finding.count("No model") > 1 and winners.empty:
        finding = (
            "No model is a clear winner in any condition: with "
            f"{_how_many(leaders['n'].sum())}, each lead is too small or too unreliable."
        )
    if finding:
        said.append(
            f"The models were compared by {criterion.replace('evidence', 'model evidence')}."
        )
    if len(winners) and "impostors" not in extras:
        said.append("We did not test whether it would have won for impostors too.")
    if results.dataset.simulate:
        said.append(f"The truth is known here: of the simulated people, {generators(results)}.")
        true = set(results["generating_parameters"]["generator"])
        if absent := [f"`{it}`" for it in sorted(true - set(fitted(results)))]:
            said.append(f"We did not fit {joined(absent, 'or')}, so it cannot win.")
    said += dict.fromkeys(it.detail for it in verdicts if it.verdict == CANNOT_BE_MADE)
    left_out = [f"`{it.subject}`: {it.detail}" for it in verdicts if it.verdict == "left out"]
    rivals = results["impostors/wins"]["generator"].unique() if "impostors" in extras else []
    names = [*results["fits"]["model"].unique(), *rivals, *results.dataset.generators]
    counts = (
        results["selection_tests"].rename(columns={"df": "df1"}).assign(statistic_name="chi_square")
    )
    tests = {
        "Whether all models win equally often by "
        f"AIC{f' ({it.condition})' * (it.condition != 'all')}": it
        for it in counts.dropna(subset="statistic").itertuples()
    }
    figures = ["model_shares", "best_models"][:: 1 if check == "evidence" else -1]
    return Question(
        "Which model explains the choices, and does it deserve belief?",
        said,
        sentences=[
            f"{f'Condition “{it.subject}”. ' * (it.subject != 'all')}{it.detail}"
            for it in verdicts
            if it.check == check and it.subject in leaders.index and it not in doubted
        ],
        doubts=doubts,
        terms={each: _meaning(results, each) for each in dict.fromkeys(names)},
        figures=[figures[0], "predictive_checks", "impostor_wins"],
        more_figures=[figures[1], *MORE_FIGURES],
        more_sentences=[statistic_sentence(*each) for each in tests.items()],
        tables=[
            *(
                checks(title, _reconciled(results[name], verdicts), f"{name}.csv")
                for name, title in files.items()
            ),
            *_tables(results),
            statistic_table("Tests of the wins by AIC", tests, "selection_tests.csv"),
        ],
        notes=[*left_out, *_notes(results)],
        finding=finding,
        brief=f"{joined(f'`{it}`' for it in winners.unique()) or 'No model'} clearly won"
        f"{f' in {joined(winners.index)}' * (0 < len(winners) < len(leaders))}.",
    )


def _tables(results: ModelResults) -> Iterator[Table]:
    for name, (show, title) in SHOWN.items() if "evidence" in results.dataset.extras else ():
        yield Table(title, show(results[f"evidence/{name}"]), f"evidence/{name}.csv")
    if len(selection := results["selection"]):
        yield Table("Model selection by AIC", shown_selection(selection), "selection.csv")
