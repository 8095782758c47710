"""What the paper adds to the report of a data set: its task, its models, and the sessions."""

from pathlib import Path

from markupsafe import Markup

from relatum.alignment.browser.protocol import MonsterProtocol
from relatum.alignment.config import Alignment, AlignmentDataset, Design
from relatum.alignment.experiment.settings import TESTS
from relatum.alignment.networks.registry import PAPER_MODELS, WITH_NETWORKS
from relatum.collect.sections import add_sessions, waiting
from relatum.modelling.models.registry import registry
from relatum.modelling.sections import models, planning
from relatum.modelling.sections.dataset import section_of
from relatum.modelling.sections.results import ModelResults, Wording
from relatum.report.display import counted, joined
from relatum.report.section import Question, Section, Task, Term

PAPER_FIGURES = {"learning_curves": "5", "best_models": "6", "entropy": "D.9"}


def _street(x: int, shades: tuple[int, ...], label: str) -> str:
    """Houses in a row, each with a monster whose shade is its looks."""
    houses = (
        f'<g transform="translate({x + 40 * place})"><path d="M0 42V15L17 1l17 14v27z" fill="none" '
        f'stroke="#888"/><path d="M8 17l4 4h10l4-4v11a9 10 0 0 1-18 0z" fill="{SHADES[shade]}"/>'
        '<circle cx="17" cy="28" r="3.5" fill="#fff"/><circle cx="17" cy="28" r="1.5"/></g>'
        for place, shade in enumerate(shades)
    )
    return "".join(houses) + f'<text x="{x + 77}" y="55">{label}</text>'


SHADES = ("#1f4e9c", "#2f86a0", "#4fb584", "#a5d84f")
TASK = Task(
    "Are pairings easier to learn when similar things go with similar things?",
    "People learn which house on a map each monster lives in. In the aligned condition, monsters "
    "that look alike live near each other, and in the misaligned condition they do not.",
    Markup(
        '<svg viewBox="0 0 380 59" role="img" aria-label="A sketch of the task: monsters in a row '
        'of houses, in the order of their colours and then shuffled">'
        + _street(16, (0, 1, 2, 3), "aligned: in order of looks")
        + _street(210, (2, 0, 3, 1), "misaligned: shuffled")
        + "</svg>"
    ),
)


def sections(folder: Path, settings: Alignment) -> dict[str, Section]:
    """The section of each data set. `run` lists those that have data."""
    found, entries = {}, registry(settings.custom_models, WITH_NETWORKS)
    for name, dataset in settings.datasets.items():
        if settings.runs(name):
            found[name] = _section(ModelResults(folder / name, dataset, entries), dataset)
        else:
            questions = planning.questions(folder / name, {"power"} & set(dataset.extras), TESTS)
            found[name] = waiting(name, questions)
        if "stimuli" in dataset.extras and not found[name].withheld:
            found[name].questions.append(_stimuli())
    return found


def _section(results: ModelResults, dataset: AlignmentDataset) -> Section:
    results.wording = _wording(results, dataset)
    section = section_of(results)
    is_alike = dataset.design == Design() and set(PAPER_MODELS) <= set(dataset.to_fit)
    section.of_the_paper = bool(dataset.replication or (dataset.simulate and is_alike))
    section.is_main = results.has_trials and not section.simulated
    section.captions = {
        name: f"In the form of the paper's Figure {number}."
        for name, number in PAPER_FIGURES.items()
    }
    if section.withheld:
        return section
    if section.of_the_paper:
        section.title = "The models' fits" if dataset.fits else "Where monsters live"
    if section.of_the_paper or dataset.simulate or dataset.collect:
        section.task, section.terms = TASK, (Term("rotation", "whether the map was turned."),)
    if dataset.collect:
        add_sessions(results, section, dataset.collect.participants, MonsterProtocol.cells)
    return section


def _wording(results: ModelResults, dataset: AlignmentDataset) -> Wording:
    found, design = Wording(tests=TESTS), dataset.design
    for name in WITH_NETWORKS:
        found.origins[name] = (
            "From Aho et al. (2022)." if name in PAPER_MODELS else "A rival that relatum adds."
        )
    if dataset.simulate or dataset.collect:
        found.design.append(
            f"In the task of Aho, Roads and Love (2022), they learnt the houses of {design.items} "
            f"monsters over {counted(design.blocks, 'block')}, each with "
            f"{counted(design.observation_rounds, 'round')} of observation and one of choices, "
            "and then placed a new monster."
        )
    if theirs := [it for it in models.fitted(results) if it in PAPER_MODELS and it != "random"]:
        found.fitting.append(f"Aho, Roads and Love (2022) define {joined(theirs)}.")
    if dataset.variant != "paper":
        found.fitting.append(
            "The networks follow the authors' program where it differs from their paper."
        )
    return found


def _stimuli() -> Question:
    answer = (
        "Each monster lives in one house. For aligned participants a monster's looks tell "
        "where its house is, and for misaligned ones they do not."
    )
    more = ["mappings", "maps", "distribution_loss"]
    return Question("What does the experiment look like?", [answer], more_figures=more)
