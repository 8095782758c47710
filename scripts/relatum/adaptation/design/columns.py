"""The columns of the results, which a grid name would overwrite, and grid names in print."""

ALWAYS = """feature network phase rule step theta delta_z delta_z_current accuracy diverged pathway
    pairs_seen pairs_trained threshold slope status reason mean sd n ci_low ci_high learnt by_signs
    from_phase earlier_rule phase_kind phase_feature phase_shared delta_z_start"""
OF_CONDITIONS = "condition other difference p"
OF_WEIGHTS = "file value z layer moved norm relative"
OF_PAIRS = "use trial left right left_value right_value choice correct"
SYMBOLS = {
    "alpha": "α",
    "alpha_1": "α₁",
    "alpha_2": "α₂",
    "beta": "β",
    "lambda": "λ",
    "r_squared": "r²",
    "rate_ratio": "rate ratio η",
    "input_gain": "input gain γ",
}


def symbol(name: str) -> str:
    """A grid name as a reader sees it."""
    return SYMBOLS.get(name, name.replace("_", " "))


def taken(conditions: bool = False, weights: bool = False, pairs: bool = False) -> set[str]:
    """The names that a grid cannot have. Those of a table count only if it is asked for."""
    asked = {ALWAYS: True, OF_CONDITIONS: conditions, OF_WEIGHTS: weights, OF_PAIRS: pairs}
    return {name for names, counts in asked.items() if counts for name in names.split()}
