"""From an export's rows of text to those that are trials, each with all that is known of it."""
