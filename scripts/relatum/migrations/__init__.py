"""All that reads the stored results of earlier releases. Each has a fixture in tests/fixtures."""
