"""Write the monsters, maps and trial lists that an experiment program loads."""

from relatum.alignment.materials import write_materials
from relatum.job import Job, run


def main(job: Job) -> None:
    write_materials(job.outputs[0], **job.settings)


if __name__ == "__main__":
    run(main)
