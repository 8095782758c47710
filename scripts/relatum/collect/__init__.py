"""Stage 1: a study in the browser, and the records that it saves."""
