"""The scores by block that a model's probabilities lead one to expect of a person."""

import numpy as np

from relatum.modelling.person import NO_ANSWER, Person


class BlockScores:
    """Accuracy and distance as people are scored: a missing answer is wrong, and has no distance.
    Where no choice has a right answer, the one measure is reward, if every option's is known."""

    def __init__(self, person: Person) -> None:
        blocks, asked, right = np.array(person.blocks), np.array(person.is_choice), person.right
        answered, options = np.array(person.choices) != NO_ANSWER, np.array(person.options)
        if person.outcomes and not (asked & (right != NO_ANSWER)).any():
            means, squares = (person.expected_payoffs(power) for power in (1, 2))
            asked = asked & answered & ~np.isnan(means).all(1)
            self.measures, counted = ["reward"], [asked]
            self.scores, self.squares = np.nan_to_num([[means], [squares]])
        else:
            asked = asked & (right != NO_ANSWER)
            self.measures, counted = ["accuracy", "distance"], [asked, asked & answered]
            distances = np.linalg.norm(options[right, None] - options, axis=2)
            self.scores = np.array([np.eye(len(options))[right], distances])
            self.squares = self.scores**2
        self.blocks = np.unique(blocks[asked])
        members = (blocks == self.blocks[:, None]) & asked
        counts = np.array([(members & each).sum(1) for each in counted]).clip(1)
        self.weights = (members & answered) / counts[..., None]  # by measure, block and trial

    def moments(self, probabilities: np.ndarray) -> np.ndarray:
        """By learner: the mean and the variance of each measure in each block."""
        means, squares = (
            np.einsum("lto,mto->mlt", probabilities, each, optimize=True)
            for each in (self.scores, self.squares)
        )
        weights = self.weights.swapaxes(1, 2)
        found = np.array([means @ weights, (squares - means**2).clip(0) @ weights**2], np.float32)
        return np.moveaxis(found, 2, 0)
