"""The figures of study 2. workflow/report/figures.yaml lists them."""
