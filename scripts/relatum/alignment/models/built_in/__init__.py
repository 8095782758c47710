"""The built-in models. Each file has the same form as a user's own model."""
