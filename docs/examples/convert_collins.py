"""Turn Expe3.mat, from github.com/AnneCollins/WMH, into collins.csv.

The columns are numbered as in the readme beside that file. Like the author, we drop responses
that took 0.15 s or less.
"""

import pandas as pd
from scipy.io import loadmat

COLUMNS = {1: "participant", 2: "block", 3: "set_size", 5: "item", 8: "presentation"}
COLUMNS |= {9: "target", 10: "response", 12: "reward", 14: "rt"}

matrix = loadmat("Expe3.mat")["expe_data"]
trials = pd.DataFrame({name: matrix[:, number - 1] for number, name in COLUMNS.items()})
trials[trials["rt"] > 0.15].convert_dtypes().to_csv("collins.csv", index=False)
