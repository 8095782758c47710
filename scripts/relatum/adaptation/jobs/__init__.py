"""An entry module for each rule: read, call, write."""
