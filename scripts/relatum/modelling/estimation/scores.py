"""The scores by block that a model's probabilities lead one to expect of a person."""

import numpy as np

from relatum.modelling.person import NO_ANSWER, Person


class BlockScores:
    """Scored as people are: a missing answer is wrong, and has no distance."""

    def __init__(self, person: Person) -> None:
        blocks, asked = np.array(person.blocks), np.array(person.is_choice)
        self.blocks = np.unique(blocks[asked])
        members = (blocks == self.blocks[:, None]) & asked
        answered = members & (np.array(person.choices) != NO_ANSWER)
        counts = np.array([members.sum(1), answered.sum(1)]).clip(1)
        self.weights = answered / counts[..., None]  # by measure, block and trial
        options = np.array(person.options)
        distances = np.linalg.norm(options[person.right, None] - options, axis=2)
        self.scores = np.array([np.eye(len(options))[person.right], distances])

    def moments(self, probabilities: np.ndarray) -> np.ndarray:
        """By learner: the mean and the variance, of accuracy and of distance, in each block."""
        means, squares = (
            np.einsum("lto,mto->mlt", probabilities, each, optimize=True)
            for each in (self.scores, self.scores**2)
        )
        weights = self.weights.swapaxes(1, 2)
        found = np.array([means @ weights, (squares - means**2).clip(0) @ weights**2], np.float32)
        return np.moveaxis(found, 2, 0)
