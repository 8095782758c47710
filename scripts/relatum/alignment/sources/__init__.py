"""Where trials and fits come from, and the checks on files that users bring."""
