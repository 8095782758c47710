"""How strongly the data favour each model: by person, and for the group."""
