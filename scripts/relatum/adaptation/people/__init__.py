"""People on the order task, beside networks that take their very trials."""
