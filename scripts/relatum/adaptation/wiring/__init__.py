"""Which files, settings and resources each rule of this paper needs."""
