"""Models of learning, built in or the user's own, and their registry."""
