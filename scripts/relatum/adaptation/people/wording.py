"""The task and its terms, as the report explains them of both networks and people."""

from markupsafe import Markup

from relatum.report.section import Term

TERMS = (
    Term(
        "α",
        "how much the two pictures differ, from 0 (not at all) to ±1 (as much as they can). It is "
        "also called the rule's size.",
        r"α(?![₁₂])",
    ),
    Term("α₁, α₂", "the sizes of the first rule and of the second.", r"α[₁₂]"),
    Term("β", "the size of a rule that comes between the first and the last.", "β"),
    Term(
        "Z, ΔZ",
        "a network's representation. It gives each picture one number, Z, and ΔZ is the right "
        "picture's Z minus the left one's.",
        r"\bΔ?Z\b",
    ),
    Term("θ", "a network's expectation: the value that it expects ΔZ to have.", "θ"),
    Term("encoder", "the part of a network that turns a picture into its representation."),
    Term(
        "η",
        "the rate ratio: how fast a network's representation learns, relative to its expectation.",
        "η(?!²)",
    ),
    Term("γ", "the factor by which a picture's pixels are multiplied.", "γ"),
    Term(
        "λ, r",
        "the weight and the radius of a penalty that keeps a network from setting both ΔZ and θ "
        "to 0.",
        r"λ|\br²|±r/",
    ),
    Term(
        "pathway",
        "the way in which a learner adapts: by changing its expectation (the relational pathway) "
        "or its representation (the representational one).",
    ),
    Term("schedule", "the rules in the order of training. One with a minus sign is reversed."),
    Term("phase", "a stretch of training under one rule."),
)


def _pair(x: int, radii: tuple[int, int], label: str) -> str:
    pictures = (
        f'<rect x="{x + 46 * side}" width="42" height="42" rx="3"/>'
        + "".join(
            f'<circle cx="{x + 46 * side + across}" cy="{down}" r="{radius}" fill="#ddd"/>'
            for across, down in ((11, 11), (31, 14), (19, 31))
        )
        for side, radius in enumerate(radii)
    )
    return "".join(pictures) + f'<text x="{x + 44}" y="55">{label}</text>'


PICTURE = Markup(
    '<svg viewBox="0 0 380 59" role="img" aria-label="A sketch of the task: small shapes beside '
    'big ones, and after the reversal big shapes beside small ones">'
    + _pair(36, (4, 9), "first: bigger on the right")
    + '<text x="190" y="25">the rule reverses →</text>'
    + _pair(256, (9, 4), "then: smaller on the right")
    + "</svg>"
)
