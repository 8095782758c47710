"""Where we reach into Snakemake."""

from types import SimpleNamespace

import pytest

from relatum.workflow.hooks import stop_polling
from support import TINY_EXPERIMENT, Project, copy_workflow

SPY = """
import threading

class Timer(threading.Timer):
    def start(self):
        print("A timer starts.")
        self.daemon = True
        super().start()

threading.Timer = Timer
"""


@pytest.mark.parametrize("call", ["stop_polling(workflow)", "pass"])
def test_a_local_run_starts_no_timers_as_it_would_without_the_hook(tmp_path, call):
    project = Project(tmp_path, copy_workflow(tmp_path), warm=True)
    project.edit("Snakefile", "stop_polling(workflow)", call + "\n" + SPY)
    project.configure(adaptation={"experiments": {"a": TINY_EXPERIMENT}})
    assert project.run("--until", "generate_stimuli") == {"generate_stimuli": 2}
    assert ("A timer starts." in project.console) == (call == "pass")


def test_a_cluster_keeps_its_limit_on_submissions():
    scheduler = SimpleNamespace(job_rate_limiter="a limit")
    stop_polling(SimpleNamespace(local_exec=False, scheduler=scheduler))
    assert scheduler.job_rate_limiter == "a limit"
