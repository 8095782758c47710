# What a run says and does at its start and end.


def training_core_seconds():
    """The cost of the shards that are still to be trained."""
    return sum(
        adaptation_plan.core_seconds(shard, ADAPTATION.engine)
        for name, shards in SHARDS.items()
        for key, shard in shards.items()
        if not Path(shard_file(name, key)).exists()
    )


def fitting_estimate():
    """Core-seconds for the data sets of known size, and the names of the others."""
    seconds, unknown = 0, []
    for name, dataset in DATASETS.items():
        done = Path(*dataset_files(name, "fits.csv")).exists()
        if done or dataset["fits"] or not dataset["models"]:
            continue
        if not dataset["simulate"] and not dataset["osf"]:
            unknown.append(name)
            continue
        people = (dataset["simulate"] or {}).get("participants", alignment_plan.PAPER_PARTICIPANTS)
        design = ALIGNMENT.datasets[name].design
        size = (dataset["evaluations"], ALIGNMENT.engine, design.trials(), design.items)
        for model in dataset["models"]:
            seconds += people * alignment_plan.core_seconds(model, *size)
    return seconds, unknown


def announce_cost():
    fitting, unknown = fitting_estimate()
    hours = (training_core_seconds() + fitting) / 3600
    more = f", plus 8 s or more for each participant of {', '.join(unknown)}" if unknown else ""
    if hours >= 0.005 or unknown:
        logger.info(f"relatum: the default target takes about {hours:.2f} core-hours{more}.")


def stop_polling():
    """Snakemake's limit on submissions starts one more repeating timer whenever a job ends, until
    the scheduler fills a core. Local jobs need no such limit."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def announce_results():
    pages = [
        file for job in workflow.dag.jobs for file in job.output if file.endswith("report.html")
    ]
    start = f" Start with {Path(pages[0]).resolve()}" if pages else ""
    logger.info(f"relatum: the results are in {Path('results').resolve()}.{start}")


if workflow.is_main_process:
    announce_cost()
