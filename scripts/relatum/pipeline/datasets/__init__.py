"""Which files, settings and resources each rule of study 2 needs."""
