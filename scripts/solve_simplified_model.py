"""Solve the one-weight model for Figures 7 and 8 and the phase diagram."""

from relatum.adaptation.simplified import phase_diagram, phase_planes
from relatum.job import Job, run
from relatum.tables import write_table


def main(job: Job) -> None:
    weight, ratio = job.settings["lambda"], job.settings["rate_ratio"]
    tables = phase_planes(weight, job.settings["two_rule_lambda"], ratio)
    tables["phase_diagram"] = phase_diagram(weight, ratio, job.settings["grid_points"])
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table)


if __name__ == "__main__":
    run(main)
