"""Tables for a manuscript. They need the booktabs package."""

import pandas as pd

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"$\times$"}
    | {"[": "{[}", "*": "{*}", "\n": " ", "\r": " "}  # the first two would join the \\ before them
)
SYMBOLS = {"F": "$F$", "p": "$p$", "η²ₚ": r"$\eta^2_p$"}


def latex_tables(tables: dict[str, pd.DataFrame]) -> str:
    """Tables of text, by caption."""
    parts = [_table(table, caption) for caption, table in tables.items() if len(table)]
    return "\n".join(["% Needs \\usepackage{booktabs}.", *parts])


def _table(table: pd.DataFrame, caption: str) -> str:
    header = " & ".join(SYMBOLS.get(name, name.translate(ESCAPES)) for name in table)
    rows = [
        " & ".join(cell.translate(ESCAPES) for cell in row) + r" \\" for row in table.to_numpy()
    ]
    return "\n".join(
        [
            *(r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{caption}}}"),
            *(
                rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}",
                r"\toprule",
                header + r" \\",
                r"\midrule",
            ),
            *(*rows, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""),
        ]
    )
