"""Lock each recipe's present source to its id. `make lock` runs this after the golden tests."""

import argparse
from collections.abc import Iterator, Sequence

from relatum.core.digests import digest
from relatum.core.recipes import Locked, source_digest, write_lock
from relatum.pipeline.config import Config
from relatum.pipeline.run import wire


def relock(corrected: Sequence[str], reason: str) -> Iterator[str]:
    """A corrected recipe, as `package.name`, gets a new id. A new one's id is its source's."""
    packages = {it.recipes.package: it.recipes for it in wire(Config(), {}).values()}
    known = [f"{package}.{each}" for package, it in packages.items() for each in it.modules]
    if unknown := sorted(set(corrected) - set(known)):
        raise SystemExit(f"There is no recipe {unknown[0]}. There is {', '.join(known)}.")
    for package, recipes in packages.items():
        lock = {}
        for name, modules in recipes.modules.items():
            source = source_digest(modules)
            locked = lock[name] = recipes.lock.get(name, Locked(source, ""))
            if f"{package}.{name}" in corrected:
                locked.corrected[locked.id] = reason
                locked.id = digest(locked.id, source)
                yield f"{package}.{name} has a new id, so its stored results will be made again"
            elif locked.source != source:
                yield f"{package}.{name} has new source under the id {locked.id}"
            locked.source = source
        if lock:
            write_lock(package, lock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corrected", nargs="+", default=[], metavar="PACKAGE.RECIPE")
    parser.add_argument("--since", default="", help="what was wrong, as users will be told")
    arguments = parser.parse_args()
    if arguments.corrected and not arguments.since:
        parser.error("--corrected needs --since")
    for line in relock(arguments.corrected, arguments.since):
        print(line)


if __name__ == "__main__":
    main()
