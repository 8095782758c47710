"""What every part shares: errors, seeds, tables, stored files and their recipes, jobs."""
