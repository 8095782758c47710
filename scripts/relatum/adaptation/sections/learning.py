"""The questions about how well the networks learn, and about what changes inside them."""

from relatum.adaptation.sections.results import Results
from relatum.report.display import joined
from relatum.report.section import Question

MOST_PHASES = 4  # in a sentence, which otherwise has the first and the last


def _by_phase(values: dict[int, str]) -> str:
    phases = list(values) if len(values) <= MOST_PHASES else [min(values), max(values)]
    return joined(f"{values[it]} in phase {it}" if len(values) > 1 else values[it] for it in phases)


def learning(results: Results) -> Question:
    experiment, ends = results.experiment, results["networks"].query("rule != 0")
    question = Question(
        f"Do the networks learn each rule{', and how fast' * experiment.course}?",
        ["No phase has a rule to learn."],
        figures=["accuracy", "course", *["learning_time"] * experiment.stop_at_criterion],
        more_figures=["traces", *["learning_time"] * (not experiment.stop_at_criterion)],
    )
    if ends.empty:
        return question
    shares = ends.groupby("phase")["learnt"].mean().map("{:.0%}".format).to_dict()
    question.answer = [
        f"The share of networks that ended above {experiment.criterion:.0%} accuracy was "
        f"{_by_phase(shares)}."
    ]
    if experiment.course:
        times = results["learning_times"].query("rule != 0").groupby("phase")["pairs_to_criterion"]
        if means := times.mean().dropna().map("{:.1f}".format).to_dict():
            question.answer.append(f"The mean number of pairs to pass that was {_by_phase(means)}.")
            question.finding = " ".join(question.answer)
        if missed := (times.size() - times.count()).sum():
            question.doubts.append(
                f"The mean times leave out {missed:,} of {times.size().sum():,} phases, in which a "
                "network never passed the criterion."
            )
    return question


def inside(results: Results) -> Question:
    layers = results["layers"]
    moves = layers[layers["phase"] == layers["phase"].max()].groupby("layer")["relative"].mean()
    answer = []
    if moves.notna().any():
        answer.append(
            f"In the last phase the layer that moved most for its size was {moves.idxmax()}, by "
            f"{moves.max():.1%} of its norm on average."
        )
    return Question("What changes inside the networks?", answer, figures=["inside"])
