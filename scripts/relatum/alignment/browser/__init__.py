"""The monsters' task in a browser: its protocol, pictures, trials, texts and codebook."""
