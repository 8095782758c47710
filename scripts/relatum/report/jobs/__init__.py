"""An entry module for each of the report's rules: read, call, write."""
