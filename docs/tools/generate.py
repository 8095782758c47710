"""Write the generated parts of the README and the manual. `make docs` runs this.

A part stands in its page between the marks `<!-- NAME -->` and `<!-- end -->`, and is what the
function of that name returns.
"""

import argparse
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import findings
import pandas as pd
import references
from playwright.sync_api import sync_playwright
from published import DOCS

from relatum.report.layout import finish

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
PART = re.compile(r"(?s)<!-- (\w+) -->\n.*?<!-- end -->")


def benchmarks() -> pd.DataFrame:
    rows = pd.read_csv(ROOT / "benchmarks/results.csv", index_col="name")

    def shown(column: str) -> pd.Series:
        """To two significant figures, which is as far as a timing repeats."""
        rounded = rows[column].map(lambda it: f"{float(f'{it:.2g}'):,g}", na_action="ignore")
        return rounded.astype(object).fillna("")

    return pd.DataFrame(
        {
            "What is timed": rows["what"],
            "Time": shown("value") + " " + rows["unit"],
            "Times as fast as release 2": shown("against_release_2"),
            "Times as fast as plain PyTorch": shown("against_eager"),
        }
    )


def headline() -> str:
    claims, times = findings.scorecard(), benchmarks()
    ours, theirs = claims.iloc[0][["Ours [95% CI]", "Published"]]

    def cost(name: str) -> str:
        row = times.loc[name]
        return f"{row['Time']} of one core, which is {row.iloc[-1]} times as fast as plain PyTorch"

    return (
        f"- At full scale, {(claims['Verdict'] == 'replicates').sum()} of the {len(claims)} claims "
        "of Barak and Loewenstein replicate. The size of rule at which networks switch between "
        f"their two ways of adapting is {theirs} in the paper, and {ours} here.\n"
        f"- The demo takes {times.loc['demo_clock', 'Time']} on two cores, once it is installed.\n"
        f"- Training one more network takes {cost('size')}.\n"
        f"- Fitting three networks to one more person takes {cost('fits')}."
    )


PARTS: list[Callable[[], str | pd.DataFrame]] = [
    *(headline, benchmarks, references.config_keys, references.python_interface),
    *(findings.scorecard, findings.other_features, findings.figure_4),
    *(findings.learning_times, findings.speeds),
]


def markdown(part: str | pd.DataFrame) -> str:
    if isinstance(part, str):
        return part
    rows = [part.columns, *part.astype(str).to_numpy()]
    head, *body = ("| " + " | ".join(it.replace("|", r"\|") for it in row) + " |" for row in rows)
    return "\n".join([head, "|---" * part.shape[1] + "|", *body])


def filled(page: str) -> str:
    parts = {each.__name__: each for each in PARTS}
    return PART.sub(
        lambda it: f"<!-- {it[1]} -->\n\n{markdown(parts[it[1]]())}\n\n<!-- end -->", page
    )


def photograph(report: Path) -> None:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as it, it.chromium.launch(executable_path=program) as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(report.resolve().as_uri())
        page.screenshot(path=DOCS / "images/report.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, metavar="REPORT", help="redraw the pictures too")
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
    if report := parser.parse_args().picture:
        photograph(report)
        for name, (figure, _) in findings.figures().items():
            finish(figure)
            figure.savefig(DOCS / f"images/{name}.png", dpi=130)
