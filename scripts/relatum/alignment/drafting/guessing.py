"""From an export to its draft. Each guess builds on those before it."""

import re
from pathlib import Path

import numpy as np

from relatum.alignment.data.cells import folded
from relatum.alignment.data.columns import PAPER_FACTORS
from relatum.alignment.data.formats.documents import Document
from relatum.alignment.data.readers.trials import KIND_SYNONYMS
from relatum.alignment.drafting import answers, factors, order, words
from relatum.alignment.drafting.draft import Draft, some
from relatum.alignment.drafting.items import guess_item
from relatum.alignment.drafting.pairs import Pair, Pairs
from relatum.alignment.drafting.people import guess_participant
from relatum.alignment.drafting.programs import recognise
from relatum.alignment.drafting.sample import readings, take_sample
from relatum.alignment.drafting.screens import Selection
from relatum.alignment.drafting.table import Codes, Rows, Table, varies_within
from relatum.alignment.drafting.times import guess_time
from relatum.core.errors import InputError

ENTROPY = (
    "The paper's entropy rule suits its own task only, so it is off. Other keys are "
    "accuracy_below, rt_below, rt_above and participants"
)


def draft_config(path: Path) -> Draft:
    found: Draft | InputError | None = None
    for documents in readings(path.expanduser()):
        try:
            found = _draft(path, documents)
        except InputError as error:
            found = found or error
            continue
        if "target" not in found.missing:
            break
    if isinstance(found, Draft):
        return found
    raise found or InputError(f"{path} holds no table.")


def default_name(path: Path) -> str:
    name = "_".join(re.findall(r"[a-z0-9]+", words.spaced(path.resolve().stem)))
    return name if 0 < len(name) <= 20 else "study"


def _draft(path: Path, documents: list[Document]) -> Draft:
    table = take_sample(path, documents)
    draft = Draft(recognise(table))
    draft.set("trials", str(path), "read whole" if table.is_whole else "guessed from a sample")
    who = guess_participant(table, draft)
    pairs = Pairs(table, who)
    trials = table.everywhere
    if pair := pairs.best():
        trials = _describe_trials(pairs, pair, documents, draft)
    else:
        _ask_for_trials(table, draft)
    factors.guess_details(table, who, trials, draft)
    _ignore_namesakes(table, who, draft)
    draft.set("models", ["random", "memory"], "these suit any task. [] fits none")
    draft.set("extras", ["evidence"], "how strongly the data favour each model")
    draft.set("exclusions", {"entropy_fraction": 0}, ENTROPY)
    return draft


def _describe_trials(pairs: Pairs, pair: Pair, documents: list[Document], draft: Draft) -> Rows:
    table, who = pairs.table, pairs.who
    pair, responses = answers.with_other_responses(pairs, answers.with_fullest_target(pairs, pair))
    answers.map_answers(table, pair, responses, draft)
    given = (table.codes[pair.target] > 0) & (pair.chosen > 0)
    answered = (pairs.answered(pair) if pair.is_matched else given) & _choices(table)
    if not answered.any():
        return table.everywhere
    item = guess_item(table, who, pair, answered, draft)
    selection = Selection(table, who, pair, item, answered)
    selection.drop_practice(draft.headers())
    if _choices(table).all() and not draft.missing:
        selection.drop_other_screens(draft.headers())
    trials = answers.guess_click(table, pair, selection.trials & _choices(table), draft)
    answers.describe_options(pairs, pair, trials, draft)
    guess_time(table, who, item, responses, trials & answered, draft)
    blocks = order.guess_blocks(selection, trials, draft)
    trials &= selection.trials
    order.guess_trial(table, who, blocks, trials, draft)
    selection.add_unseen(documents)
    selection.write(draft)
    factors.offer_the_rest(table, who, item, pair, trials, draft)
    return trials


def _has_kinds(table: Table) -> bool:
    header = table.spelt("kind")
    return bool(header and all(folded(it) in KIND_SYNONYMS for it in table.values(header)))


def _choices(table: Table) -> Rows:
    if not _has_kinds(table):
        return table.everywhere
    return table.where(
        table.spelt("kind") or "", lambda it: KIND_SYNONYMS.get(folded(it)) == "choice"
    )


def _ask_for_trials(table: Table, draft: Draft) -> None:
    free = [it for it in table.headers if it not in draft.headers() and it not in words.BOOKKEEPING]
    for column, names, what in (
        ("item", words.ITEM, "what was shown"),
        ("response", words.RESPONSE, "what was chosen"),
    ):
        named = [it for it in free if it in names and it not in words.TIME]
        if len(named) == 1:
            draft.map(column, named, "by its name alone")
        else:
            draft.ask(column, f"{what}, among {some(named or free, 20)}")
    draft.ask("target", f"the right answer, among {some(free, 20)}. `items: FILE` can join it on")


def _ignore_namesakes(table: Table, who: Codes, draft: Draft) -> None:
    """A run reads a column of one of our names unasked."""
    for name in ("kind", "age", "gender", *PAPER_FACTORS):
        header = table.spelt(name)
        if not header or name in draft.section("columns") or not np.any(table.codes[header]):
            continue
        if name in PAPER_FACTORS and not varies_within(who, table.codes[header]):
            continue
        if not (name == "kind" and _has_kinds(table)):
            draft.map(name, None, f"{header} seems to mean something else here")
    for name in draft.missing:
        if name in ("participant", "item", "target", "response") and table.spelt(name):
            draft.map(name, None, "its column of this name is in doubt. Replace this line")
