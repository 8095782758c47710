"""The order task in a browser."""
