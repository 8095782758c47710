"""Any choice task from a table of its trials: in a browser, in simulation and in the report."""
