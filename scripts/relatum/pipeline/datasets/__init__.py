"""Which files and settings the rules of a data set need."""
