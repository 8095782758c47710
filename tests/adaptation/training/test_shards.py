from relatum.adaptation.config import Experiment
from relatum.adaptation.training import shards


def test_a_grid_is_a_full_product_of_rules_and_settings():
    grid = {"alpha": [0.2, 0.4], "rate_ratio": [1, 2], "lambda": [0, 4], "r_squared": [0.3]}
    schedule = ["alpha", {"rule": 0, "pairs": 7}, "-alpha"]
    cells = list(
        shards.cells(Experiment(features=["size", "color"], schedule=schedule, grid=grid), 0)
    )
    assert len({cell for _, cell in cells}) == len(cells) == 16
    for labels, cell in cells:
        assert cell.phases == ((labels["alpha"], 160), (0, 7), (-labels["alpha"], 160))
        assert cell.training.rate_ratio == labels["rate_ratio"]
        assert (cell.training.ring_weight, cell.training.r_squared) == (labels["lambda"], 0.3)
