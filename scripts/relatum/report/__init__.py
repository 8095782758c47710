"""The scorecard and the page that a person reads."""
