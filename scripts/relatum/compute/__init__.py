"""The vector type, compiling, and devices."""
