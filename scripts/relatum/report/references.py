"""The works that a methods paragraph may cite."""

import re
from collections.abc import Iterable

WORKS = (
    "Akaike, H. (1974). A new look at the statistical model identification. IEEE Transactions on "
    "Automatic Control, 19(6), 716–723.",
    "Bergstra, J., Bardenet, R., Bengio, Y., & Kégl, B. (2011). Algorithms for hyper-parameter "
    "optimization. Advances in Neural Information Processing Systems, 24.",
    "Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika, 80(1), 27–38.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6(2), 65–70.",
    "Huynh, H., & Feldt, L. S. (1976). Estimation of the Box correction for degrees of freedom "
    "from sample data in randomized block and split-plot designs. Journal of Educational "
    "Statistics, 1(1), 69–82.",
    "Lenartowicz, P. (2026). glmm: Mixed-model fitting in Rust, Python and R [Computer software].",
    "McNemar, Q. (1947). Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika, 12(2), 153–157.",
    "Newcombe, R. G. (1998). Improved confidence intervals for the difference between binomial "
    "proportions based on paired data. Statistics in Medicine, 17(22), 2635–2650.",
    "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection "
    "for group studies, revisited. NeuroImage, 84, 971–985.",
    "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). Bayesian "
    "model selection for group studies. NeuroImage, 46(4), 1004–1017.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
)


def cited_in(texts: Iterable[str]) -> list[str]:
    """The works that these texts cite, by a first author's name and soon after it the year."""
    text = " ".join(texts)
    keys = (re.findall(r"^(\w+).*?\((\d{4})\)", each)[0] for each in WORKS)
    return [
        it
        for it, key in zip(WORKS, keys, strict=True)
        if re.search("{}.{{0,16}}{}".format(*key), text)
    ]
