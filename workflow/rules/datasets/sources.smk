# Each kind of source. A data set's name decides which of these rules makes its table.


# Check the user's own trials. It goes first, so that a wrong file stops a run early.
use rule step as read_trials with:
    output:
        own("trials.csv", "about.json", "reading.txt"),
    log:
        log_of("read_trials"),
    wildcard_constraints:
        name=DATASETS.context.names_with("trials"),
    priority: 1
    params:
        job=from_wildcards(SOURCES.read_trials),


# The same for the file whose trial sequences a simulated cohort takes.
use rule read_trials as read_template with:
    output:
        own("template/trials.csv", "template/about.json", "template/reading.txt"),
    log:
        log_of("read_template"),
    wildcard_constraints:
        name=one_of(
            it for it in DATASETS.context.with_source("simulate") if it not in COLLECTION.names
        ),


# Download the three raw files.
use rule step as fetch_osf with:
    output:
        own(
            "downloads/{node}/all_assignments.csv",
            "downloads/{node}/all_events.csv",
            "downloads/{node}/all_maps.csv",
            "downloads/{node}/fetched.csv",
        ),
    log:
        log_of("fetch_osf/{node}"),
    resources:
        mem_mb=growing(500),
        runtime=minutes(30),
    params:
        job=from_wildcards(SOURCES.fetch_osf),


# Read the authors' raw files.
use rule step as import_raw_logs with:
    input:
        from_wildcards(SOURCES.downloaded),
    output:
        own("trials.csv", "about.json", "reading.txt"),
    log:
        log_of("import_raw_logs"),
    wildcard_constraints:
        name=DATASETS.context.names_with("raw_logs", "osf"),
    priority: 1
    params:
        job=from_wildcards(SOURCES.import_raw_logs),


# Download a table of fits.
use rule step as download_fits with:
    output:
        own("downloads/{sha256}.csv"),
    log:
        log_of("download_fits/{sha256}"),
    params:
        job=from_wildcards(SOURCES.download_fits),


# Read finished fits, ours or the authors'.
use rule step as import_fits with:
    input:
        from_wildcards(SOURCES.downloaded),
    output:
        own("fits.csv", "participants.csv", "about.json"),
    log:
        log_of("import_fits"),
    wildcard_constraints:
        name=DATASETS.context.names_with("fits"),
    priority: 1
    params:
        job=from_wildcards(SOURCES.import_fits),
