"""A data set's methods, from its config and its description, ready for a manuscript."""

from collections.abc import Iterator

from relatum.behaviour.effects import TYPES, levels_left_out
from relatum.behaviour.people import exclusions
from relatum.behaviour.scores import blocks_are_apart
from relatum.modelling.evidence.regression import COEFFICIENT_SD, LOG_SD
from relatum.modelling.interface import Parameter
from relatum.modelling.models.model import Model
from relatum.modelling.sections import models
from relatum.modelling.sections.results import ModelResults
from relatum.report.display import counted, joined, words
from relatum.stats.hierarchy.fitting import CHAINS, MOST_R_HAT


def paragraphs(results: ModelResults) -> list[list[str]]:
    """The paragraphs of the methods, as their statements."""
    parts = [_design(results), _statistics(results), _fitting(results), _evidence(results)]
    return [list(each) for each in parts]


def _design(results: ModelResults) -> Iterator[str]:
    dataset, about, people = results.dataset, results.about, results["participants"]
    kept = (people["status"] == "kept").sum()
    who = counted(kept, "simulated participant" if about.simulated else "participant")
    who += f", out of {len(people):,}" * bool(kept < len(people))
    yield f"We analysed the {'finished model fits' if dataset.fits else 'choices'} of {who}."
    if dataset.simulate:
        yield f"Of all who were simulated, {models.generators(results)}."
    yield from results.wording.design
    between = [
        f"{words(about.name(it))} ({joined(sorted(people[it].dropna().unique()), 'or')})"
        for it in about.between
    ]
    if between:
        yield f"Between participants, the design varied {joined(between)}."
    if not dataset.fits:
        sizes = results["cell_means"][about.within].nunique()
        if within := [f"{words(about.name(it))} ({n} levels)" for it, n in sizes.items() if n > 1]:
            yield f"Within participants, the design varied {joined(within)}."
        yield f"We excluded, in this order, {'; '.join(f'anyone {it}' for it in _rules(results))}."
    yield exclusions(people)


def _rules(results: ModelResults) -> Iterator[str]:
    rules, unit = results.dataset.exclusions, f" {results.about.rt_unit or ''}".rstrip()
    if rules.participants:
        yield "on a list of ids"
    if rules.age_from is not None and "age" in results["participants"]:
        yield f"aged {rules.age_from:g} or over"
    whole = "the usual number of" if blocks_are_apart(results.about) else "a block's"
    yield (
        "who had no answer in a cell of the design that most others completed, or did under "
        f"{rules.completeness:.0%} of {whole} trials"
        if rules.completeness
        else "with no answer at all"
    )
    if rules.accuracy_below:
        yield f"with an accuracy below {rules.accuracy_below:g}"
    for side, limit in (("below", rules.rt_below), ("above", rules.rt_above)):
        if limit:
            yield f"with a median response time {side} {limit:g}{unit}"
    if rules.entropy_fraction:
        yield (
            f"in the lowest {100 * rules.entropy_fraction:g}% of the rest by response entropy, "
            "with ties kept"
        )


def _statistics(results: ModelResults) -> Iterator[str]:
    dataset, about = results.dataset, results.about
    if dataset.fits:
        return
    if about.has_times:
        trim, unit = dataset.rt_trim, f" {about.rt_unit or ''}".rstrip()
        cuts = [
            f"{side} {limit:g}{unit}"
            for side, limit in (("below", trim.below), ("above", trim.above))
            if limit
        ]
        cuts += [f"over {trim.sd:g} SDs from a person's mean in that cell"] if trim.sd else []
        which = "correct answers" if about.has_targets else "all answers"
        yield f"Response times are of {which}{f', without those {joined(cuts)}' if cuts else ''}."
    if about.has_unscored:
        yield (
            "Trials with no right answer count in no accuracy. For them we give the mean of "
            "people's proportions of each response."
        )
    if results["anova"]["F"].notna().any():
        yield (
            f"We tested {joined(map(words, about.measures))} by analysis of variance with type "
            f"{TYPES[dataset.sum_of_squares]} sums of squares, at the 5% level."
        )
        if unused := [words(about.name(it)) for it in about.covariates if it not in about.factors]:
            yield f"The analysis of variance did not adjust for {joined(unused, 'or')}."
        yield from levels_left_out(results["cell_scores"], results["participants"], about)
        if len(results["not_in_anova"]):
            yield "Each analysis of variance took those who had a score in all its cells."
    for prefix, name in (
        ("hf", "the correction of Huynh and Feldt (1976)"),
        ("gg", "the Greenhouse-Geisser correction"),
    ):
        if results["anova"][f"{prefix}_p"].notna().any():
            yield f"Effects within participants have {name}."
            break
    if results["follow_ups"]["p"].notna().any():
        yield "Follow-up tests compared estimated marginal means, with Holm's (1979) adjustment."
    tests = results["tests"].dropna(subset="statistic")
    kinds = {
        "chi_square": "an exact binomial test, with the chi-square beside it",
        "t": "a t test of people's proportions",
        "sign": "a sign test",
    }
    names = {f"generalisation_{each}" for each in results["generalisation"]["condition"]}
    if used := sorted({kinds[it] for it in tests.loc[tests["test"].isin(names), "statistic_name"]}):
        yield f"Generalisation was compared with chance by {joined(used, 'or')}."
    if (results["participants"]["status"] != "kept").any():
        yield "The main tests were repeated without the exclusions."


def _range(parameter: Parameter) -> str:
    if parameter.low == parameter.high:
        return f"fixed at {parameter.low:g}"
    scale = " on a log scale" if parameter.log else ""
    steps = f" in steps of {parameter.step:g}" if parameter.step else ""
    return f"{parameter.low:.3g} to {parameter.high:.3g}{scale}{steps}"


def _ranges(results: ModelResults, model: str) -> str:
    """A user's model is not loaded here, so only the evidence knows what it declares."""
    entry, given = results.models[model], results.dataset.ranges.get(model, {})
    if not entry.custom:
        found = {name: _range(it) for name, it in Model(entry.spec(given)).parameters.items()}
        return ", ".join(f"{name} {text}" for name, text in found.items()) or "no parameters"
    ends = {name: each[:2] for name, each in given.items()}
    if "evidence" in results.dataset.extras:
        rows = results["posteriors"][results["posteriors"]["model"] == model]
        ends = {it.parameter: (it.prior_low, it.prior_high) for it in rows.itertuples()} | ends
    listed = "".join(f", with {name} {low:.3g} to {high:.3g}" for name, (low, high) in ends.items())
    return f"as declared in {entry.custom.file}{listed}"


def _fitting(results: ModelResults) -> Iterator[str]:
    dataset = results.dataset
    if not results.about.has_responses:
        return
    if fitted := models.fitted(results):
        in_steps = [it for it in fitted if results.models[it].in_steps]
        if others := [it for it in fitted if it not in in_steps]:
            yield (
                f"We fitted {joined(others)} to each participant's choices by maximum "
                f"likelihood, with {dataset.evaluations:,} evaluations of the tree-structured "
                "Parzen estimator (Bergstra et al., 2011), or, for a model with no noise, by "
                "differential evolution until the fit had settled."
            )
        if in_steps:
            yield (
                f"We fitted {joined(in_steps)} to each participant's choices by maximum "
                "likelihood, with quasi-Newton descents from random starts until the best agreed."
            )
        yield from results.wording.fitting
        yield f"The ranges were: {'; '.join(f'{it}, {_ranges(results, it)}' for it in fitted)}."
        if others:
            yield (
                f"Each fit of {joined(others)} was evaluated {dataset.fresh_evaluations:,} more "
                "times with new random numbers."
            )
    if "fits" in dataset.tables():
        yield (
            "Models were compared by AIC (Akaike, 1974), and across participants by "
            "random-effects selection (Stephan et al., 2009). A clear winner needed a protected "
            "exceedance probability (Rigoux et al., 2014) of .95, and no more than half of its "
            "fits on a bound that its theory does not set."
        )


def _evidence(results: ModelResults) -> Iterator[str]:
    dataset = results.dataset
    if "evidence" in dataset.extras and results.about.has_responses:
        has_own = any(results.models[it].custom for it in models.fitted(results))
        unless = ", unless the model's file declares another" if has_own else ""
        yield (
            "We also estimated each model's evidence for each participant by adaptive importance "
            f"sampling, with {dataset.evidence.draws:,} draws. The prior of a parameter was "
            f"uniform over its range, on that range's scale and steps{unless}. One hierarchical "
            "model then gave the model frequencies, under a flat Dirichlet prior, together with "
            "each model's population. In that, the logit of a parameter's quantile under its "
            "prior was normal, with a mean for each condition or as its formula says. Means and "
            f"effects had normal(0, {COEFFICIENT_SD}) priors, and log SDs normal{LOG_SD} priors. "
            "We summed out each participant's values by importance sampling, and sampled the rest "
            f"by Hamiltonian Monte Carlo in {CHAINS} chains. A result needed a rank-normalised "
            f"split R-hat of at most {MOST_R_HAT}."
        )
        for model, formulas in dataset.effects.items():
            written = joined(f"{name} ~ {formula}" for name, formula in formulas.items())
            yield f"The formulas for {model} were {written}."
    if "impostors" in dataset.extras:
        wins = results["impostors/wins"]
        yield (
            f"As an impostor test, we simulated up to {wins['n'].max():,} people for each "
            f"condition and rival ({joined(wins['generator'].unique())}), matched to the "
            "participants' accuracy by block, and put them through the same selection."
        )
    if "recovery" in dataset.extras:
        yield (
            f"Recovery was tested on {dataset.recovery.participants:,} simulated people for each "
            "model."
        )
    if "power" in dataset.extras:
        yield (
            f"Power at the {100 * dataset.power.level:g}% level is from "
            f"{dataset.power.replicates:,} simulated experiments at each sample size."
        )
