"""Random streams that depend on the seed and on stable identities, never on position."""

import hashlib
import json

import numpy as np


def stream(seed: int, *identity: object) -> np.random.Generator:
    """The generator for one purpose, such as `stream(0, "fit", "p001", "aligner")`."""
    key = int.from_bytes(hashlib.sha256(json.dumps(identity).encode()).digest()[:16])
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(key,)))
