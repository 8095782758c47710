import numpy as np


def choice(strength, answer, options):
    return strength * np.eye(options)[answer] + (1 - strength) / options
