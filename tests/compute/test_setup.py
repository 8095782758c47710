"""The cache of compiled kernels, and the settings of a GPU."""

import os

import pytest

from relatum.compute import jit


def doubled(x):
    return 2 * x


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch, suffix, share):
    monkeypatch.setattr("relatum.core.loading.GIVEN_NUMBA_CACHE", str(tmp_path))
    assert jit.kernel(doubled)(2) == 4
    (path,) = tmp_path.rglob(f"*{suffix}")
    os.truncate(path, int(share * path.stat().st_size))
    for hits in (0, 1):
        again = jit.kernel(doubled)
        assert (again(3), again.stats.cache_hits.total()) == (6, hits)


def test_a_gpu_is_asked_for_full_precision_and_the_same_result_each_time(monkeypatch):
    import torch

    from relatum.compute.devices import torch_device

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    asked = []
    monkeypatch.setattr(torch, "use_deterministic_algorithms", lambda mode, **_: asked.append(mode))
    cudnn = torch.backends.cudnn
    with cudnn.flags(benchmark=True, deterministic=False, allow_tf32=True):
        torch_device.__wrapped__("cuda")
        assert (cudnn.benchmark, cudnn.deterministic, cudnn.allow_tf32) == (False, True, False)
    assert (asked, os.environ["CUBLAS_WORKSPACE_CONFIG"]) == ([True], ":4096:8")
