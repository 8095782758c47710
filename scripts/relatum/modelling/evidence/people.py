"""The tables of each person's evidence, posteriors and winner."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.data.files import with_people, write_outputs
from relatum.data.info import INFO
from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.estimation.fit_files import Fitted, failures, read_evidence
from relatum.modelling.evidence.diagnostics import diagnosed

EVIDENCE = ("participant", "model", "log_evidence", "se", "draws", "status", "ess", "pareto_k")
POSTERIOR = ("mean", "ci_low", "ci_high", "narrowing")
# No evidence can pass its model's highest likelihood. After this many draws, a model whose best
# run is this far below another's evidence is not going to win.
SEARCHED, OUT_OF_REACH = 1024, 20


def evidence_table(records: Sequence[Evidence]) -> pd.DataFrame:
    """The log evidence and its diagnostics, by person and model."""
    rows = [
        {name: getattr(each, name) for name in ("participant", "model", "draws", "failed_runs")}
        | {"log_evidence": each.estimate.value, "se": each.estimate.se, "best_run": each.best_run}
        | diagnosed(each.estimate, each.draws)
        | ({"reason": each.error} if each.error else {})
        for each in records
    ]
    table = pd.DataFrame(rows, columns=[*EVIDENCE, "best_run", "failed_runs", "reason"])
    table = table.astype({"participant": "str", "log_evidence": float, "best_run": float})
    table["se"] = table["se"].astype(float).round(9)  # equal weights leave rounding noise
    trusted = table["log_evidence"].where(table["status"] == "ok")
    far = table["best_run"] < trusted.groupby(table["participant"]).transform("max") - OUT_OF_REACH
    table.loc[far & (table["status"] == "unreliable") & (table["draws"] >= SEARCHED), "status"] = (
        "outclassed"
    )
    return table


def posterior_table(records: Sequence[Evidence], evidence: pd.DataFrame) -> pd.DataFrame:
    """Each parameter's posterior summary, by person and model."""
    rows = [
        {"participant": each.participant, "model": each.model, "parameter": name}
        | {column: getattr(own, column) for column in POSTERIOR}
        | {"prior_low": own.prior.low, "prior_high": own.prior.high}
        | {"status": "ok" if status == "ok" else "unreliable"}
        for each, status in zip(records, evidence["status"], strict=True)
        for name, own in each.posteriors.items()
    ]
    columns = ["participant", "model", "parameter", *POSTERIOR, "prior_low", "prior_high", "status"]
    return pd.DataFrame(rows, columns=columns).astype({"participant": "str"})


def weighed(evidence: pd.DataFrame) -> list[str]:
    """Those on whom some model did not fail."""
    return evidence.dropna(subset="log_evidence")["participant"].unique().tolist()


def winners(evidence: pd.DataFrame) -> pd.DataFrame:
    """No winner is named where an estimate is in doubt. Any other lead is named, however small."""
    rows, models = [], evidence["model"].to_numpy(object)
    is_doubted = evidence["status"].isin(["unreliable", "failed"]).to_numpy()
    values, errors = evidence[["log_evidence", "se"]].to_numpy(float).T
    for participant, own in sorted(evidence.groupby("participant").indices.items()):
        if is_doubted[own].any():
            reason = f"the evidence for {listing(models[own][is_doubted[own]])} does not hold"
            rows.append({"participant": participant, "reason": reason})
            continue
        best, *others = ranked = own[np.argsort(-values[own], kind="stable")]
        row = {"participant": participant, "model": models[best]}
        row["probability"] = special.softmax(values[ranked])[0]
        for second in others[:1]:
            row |= {"runner_up": models[second], "log_bayes_factor": values[best] - values[second]}
            row["se"] = np.hypot(errors[best], errors[second])
        rows.append(row)
    columns = [
        "participant",
        "model",
        "probability",
        "runner_up",
        "log_bayes_factor",
        "se",
        "reason",
    ]
    return pd.DataFrame(rows, columns=columns).astype({"participant": "str"})


def main(job: Job, models: list[Fitted]) -> str:
    """Join a data set's evidence into one table, and its posteriors into another."""
    folder = job.outputs[0].parent
    about, records = INFO.read(folder / "about.json"), read_evidence(folder, "data", models)
    evidence = evidence_table(records)
    tables = {"evidence": evidence, "posteriors": posterior_table(records, evidence)}
    joined = {name: with_people(table, folder, about) for name, table in tables.items()}
    write_outputs(job, joined, about.simulated)
    return failures(records, "evidence.csv")
