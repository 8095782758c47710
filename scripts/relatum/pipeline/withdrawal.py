"""`relatum people --withdraw` and `--discard`: remove people from the data and from the results."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from relatum.collect import erasing, gathering
from relatum.collect.gathering import Session
from relatum.collect.selection import OWN_ID, named
from relatum.collect.withdrawn import Withdrawn, prolific_id
from relatum.core.errors import InputError, listing
from relatum.data.import_log import ImportLog
from relatum.pipeline.cleaning import refuse_during_a_run
from relatum.pipeline.traces import Traces


def _chosen(name: str, sessions: list[Session], ids: list[str], gone: Withdrawn) -> list[Session]:
    """Those whom the ids name. An id of someone who was removed before is no fault."""
    found = {each: named(each, sessions) for each in ids}
    if unknown := [each for each, own in found.items() if not own and not gone.names(each)]:
        raise InputError(
            f"nobody in {name} has the id {listing(map(repr, unknown))}, so nothing was removed. "
            f"`relatum people {name}` lists the ids."
        )
    runs = {each.run for own in found.values() for each in own}
    return [each for each in sessions if each.run in runs]


def _who(session: Session) -> str | None:
    return session.start.who if session.start else None


def _doubts(chosen: list[Session], ids: list[str], name: str) -> Iterator[str]:
    """Two people may have been given one lab id by mistake."""
    by_lab_id = defaultdict(list)
    for each in chosen:
        if _who(each) and not prolific_id(each.start):
            by_lab_id[_who(each)].append(each.participant)
    for runs in by_lab_id.values():
        if len(runs) > 1 and not set(runs) <= set(ids):
            yield (
                f"{listing(runs)} have the same lab id, and are taken for one person. If they are "
                f"not, stop here, and remove one alone with: relatum people {name} --discard ID"
            )


def _described(session: Session) -> str:
    ids = listing(it for key, it in session.ids.items() if key != "STUDY_ID")
    began = f", began {session.began}" if session.start else ""
    return (
        f"  {session.participant}{f' ({ids})' if ids else ''}: trials {len(session.shown)}{began}"
    )


def _confirm(words: str) -> None:
    try:
        typed = input(f'This cannot be undone. To go on, type "{words}": ')
    except EOFError:
        typed = ""
        print()
    if typed.strip().strip('"').lower() != words:
        raise InputError("nothing was removed.")


def remove(name: str, folder: Path, results: Path, ids: list[str], is_withdrawal: bool) -> None:
    """A withdrawal takes all of a person's runs, and bars their Prolific id. Discarding takes just
    the runs that are named, or with no id all. Both also erase whoever was removed before and has
    come back in a later file, so the same command finishes a removal that was cut short."""
    refuse_during_a_run()
    account, gone = ImportLog(), Withdrawn.read(folder)
    sessions = gathering.sessions_in(gathering.all_texts(folder, account, False), account)
    chosen = _chosen(name, sessions, ids, gone) if ids or is_withdrawal else sessions
    if is_withdrawal:
        people = set(map(_who, chosen)) - {None}
        chosen += [it for it in sessions if _who(it) in people and it not in chosen]
    back = [each for each in sessions if gone.covers(each.run, each.start)]
    chosen = [each for each in chosen if not gone.covers(each.run, each.start)]
    if not (chosen or gone.digests):
        cause = "Give an id" if is_withdrawal else f"Nobody is in {folder}"
        raise InputError(f"nothing was removed. {cause}.")
    erasing.check_writable(folder)
    if chosen:
        print(f"To be removed for good from {folder} and {results}: {len(chosen):,}", end="")
        print(f" of {len(sessions) - len(back):,}", *map(_described, chosen), sep="\n")
        doubts = list(_doubts(chosen, ids, name)) if is_withdrawal else []
        print(*doubts, sep="\n", end="\n" if doubts else "")
        if sys.stdin.isatty() or doubts or not is_withdrawal:
            _confirm(f"{'withdraw' if is_withdrawal else 'discard'} {len(chosen)}")
        refuse_during_a_run()

    # The list comes first, which keeps them out whatever happens next. The data go last, since
    # they tell what to look for in the results.
    theirs = [*chosen, *back]
    barred = {prolific_id(each.start) for each in chosen if is_withdrawal}
    gone = gone.adding({each.run for each in theirs} | barred)
    gone.write(folder)
    runs = {it.run for it in theirs} | {it[2] for each in ids if (it := OWN_ID.fullmatch(each))}
    own_ids = (it for each in theirs for key, it in each.ids.items() if key != "STUDY_ID")
    traces = Traces(runs, {*ids, *own_ids})
    removed, unknown = traces.remove(results, has_changed=bool(chosen))
    files = list(erasing.Eraser(folder, sessions, gone).erase())

    print(f"Erased from {listing(files)}." if files else f"No file in {folder} held them.")
    if removed:
        print(f"Removed {removed:,} files of results and logs. To make them again: relatum run")
    if left := traces.left(folder):
        print(f"These still name them, and are yours to see to: {listing(left, 50)}")
    if unknown := [each for each in unknown if each not in left]:
        print(f"These were not written by a run here, and stay: {listing(unknown, 50)}")
    print(*_out_of_reach(theirs), sep="\n  ")


def _out_of_reach(sessions: list[Session]) -> Iterator[str]:
    yield "relatum cannot reach these, so remove them there too:"
    yield "backups, this study on another computer, and results that you have copied or shared"
    if elsewhere := [it.run for it in sessions if any(not f.endswith(".sqlite") for f in it.files)]:
        yield "a file that they mailed to you, or the service's own copy:"
        yield f"  on JATOS, the results with {listing(elsewhere)} in their data. To free a place"
        yield "  there, also delete the entry with that id from the batch session"
        yield "  in DataPipe's storage, the files whose names begin with that id"
