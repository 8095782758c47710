# Which tables and settings each figure needs.


def figure_entry(wildcards):
    return entry(FIGURES[wildcards.study], wildcards.figure)


def figure_tables(wildcards):
    folder = f"results/{wildcards.study}/{wildcards.name}"
    return [f"{folder}/{table}" for table in figure_entry(wildcards)["inputs"]]


def figure_settings(wildcards):
    path = f"relatum.{wildcards.study}.figures.{figure_entry(wildcards)['module']}"
    if wildcards.study == "adaptation":
        settings = adaptation_figure_settings(wildcards.name)
    else:
        settings = alignment_figure_settings(wildcards.name, wildcards.figure)
    return {"module": path, "settings": settings, "code": code_digest(module_path(path))}
