"""The choice task in a browser."""
