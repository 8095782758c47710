"""The symbols and terms of any study, each of which the page defines where it first stands."""

import re
from collections.abc import Sequence

from relatum.report.section import Term

TERMS = (
    Term("CI", "confidence interval."),
    Term("CrI", "credible interval, which holds the true value with that probability."),
    Term("SD", "standard deviation."),
    Term("SE", "standard error."),
    Term("n, N", "the number of people or networks.", r"\b[nN]\b"),
    Term("p", "the probability of a result this extreme if there were no effect.", r"\bp\b"),
    Term(
        "F, t, z, χ²",
        "test statistics, with degrees of freedom in brackets.",
        r"\b[Fz]\b|\bt ?\(|χ²",
    ),
    Term("df", "degrees of freedom."),
    Term("η²ₚ", "partial eta squared, an effect size from 0 to 1."),
    Term("d, d_z", "Cohen's effect size, between and within people.", r"\bd(_z)? ="),
    Term("r", "Pearson's correlation.", r"\br ?\(\d|Pearson's r"),
    Term("ρ", "Spearman's rank correlation."),
    Term(
        "Huynh-Feldt correction", "allows for unequal variances of the differences between levels."
    ),
    Term(
        "distance error",
        "how far the chosen option lies from the right one, where 1 is the width of the whole "
        "space.",
    ),
    Term(
        "response entropy",
        "how widely a person spreads their answers over the options.",
        r"[Ee]ntropy",
    ),
    Term("odds ratio", "the factor by which the odds of the outcome change; 1 is no effect."),
    Term("singular fit", "one with more random effects than the data can support.", "singular"),
    Term(
        "draws",
        "random samples of a model's parameters, from which its evidence is estimated. More draws "
        "make the Monte Carlo error of that estimate smaller.",
        r"\bdraws\b|Monte Carlo",
    ),
    Term("logit", "the log odds of a parameter's place in its range."),
    Term(
        "AIC",
        "Akaike's information criterion, which scores a model's best fit with a penalty for each "
        "parameter. Lower is better.",
    ),
    Term("BIC", "the Bayesian information criterion, which is like AIC with a heavier penalty."),
    Term("NLL", "negative log likelihood. Lower is a better fit."),
    Term(
        "Akaike weight", "a model's probability for one person by AIC, here averaged over people."
    ),
    Term(
        "model evidence",
        "the marginal likelihood: a model's fit averaged over all the values that its parameters "
        "could take, so that a flexible model gains nothing unearned.",
        r"\b[Ee]vidence\b(?![./])",
    ),
    Term(
        "model frequency",
        "the estimated proportion of the population whom a model describes best.",
        r"[Mm]odel frequenc",
    ),
    Term(
        "protected exceedance probability",
        "the probability that a model is the commonest in the population, allowing that all might "
        "be equally common. A clear winner needs .95.",
        r"[Pp]rotected exceedance",
    ),
    Term("Bayes factor", "how many times better one account predicts the data than another."),
    Term(
        "hierarchical model",
        "one analysis of everyone, which estimates each person and their population together.",
    ),
    Term(
        "posterior", "the values of a model's parameters that are plausible after seeing the data."
    ),
    Term(
        "held-out trials",
        "trials that a model must predict without being fitted to them.",
        r"[Hh]eld.out",
    ),
    Term(
        "impostor",
        "a simulated person who follows a rival model and is as accurate as the participants. If "
        "a model wins for impostors too, its win does not show that people use it.",
    ),
)


class Glossary:
    """Remembers what the page has defined so far."""

    def __init__(self) -> None:
        self.used: dict[str, Term] = {}
        self._in_view: set[str] = set()

    def new_in(self, html: str, own: Sequence[Term], folded: bool) -> list[Term]:
        """The terms that first stand in this part of the page. A reader may never open a folded
        part, so what it defines is defined again where it first stands in view."""
        text = re.sub(r"<code>.*?</code>|<[^>]*>", " ", html)
        known = self.used if folded else self._in_view
        found: list[Term] = []
        while new := [
            it
            for it in (*own, *TERMS)
            if it.name not in known and it not in found
            if re.search(_pattern(it), html if "<code>" in it.pattern else text)
        ]:
            found += new
            text = " ".join(it.meaning for it in new)  # which may use further terms
        self.used |= {it.name: it for it in found}
        self._in_view |= set() if folded else {it.name for it in found}
        return found


def _pattern(term: Term) -> str:
    first, rest = term.name[0], re.escape(term.name[1:])
    return term.pattern or rf"(?<![A-Za-z])[{first}{first.upper()}]{rest}s?(?![A-Za-z])"
