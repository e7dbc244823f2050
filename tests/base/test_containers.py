"""A container's limits on CPUs and memory are followed. The control groups are mocked in a folder."""

import os

import pytest

import hopfloom as hl
from hopfloom.base import containers, machine

VERSION_2 = {
    "self": "0::/job/step",
    "job/step/cpu.max": "max 100000",
    "job/step/memory.max": "max",
    "job/cpu.max": "250000 100000",
    "job/memory.max": "900000000",
    "job/memory.current": "850000000",
    "job/memory.stat": "anon 700000000\nactive_file 50000000\ninactive_file 100000000",
}
VERSION_1 = {  # as in Docker, where the container's own group is mounted at the top
    "self": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/",
    "cpu/cpu.cfs_quota_us": "300000",
    "cpu/cpu.cfs_period_us": "100000",
    "memory/memory.limit_in_bytes": "900000000",
    "memory/memory.usage_in_bytes": "850000000",
    "memory/memory.stat": "inactive_file 0\ntotal_inactive_file 150000000",
}


@pytest.fixture
def mount(tmp_path, monkeypatch):
    def mount(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(containers, "MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr(containers, "HIERARCHY", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    machine._most_threads.cache_clear()
    yield mount
    machine._most_threads.cache_clear()


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1])
def test_limits_are_followed(mount, files):
    mount(files)
    assert (machine.thread_count(), machine.thread_count(8)) == (3, 8)
    with pytest.raises(hl.HopfloomError, match=r"0\.2 GB are free"):
        hl.Field(size=(250, 250, 250))


@pytest.mark.parametrize("files", [{}, VERSION_1 | {"cpu/cpu.cfs_quota_us": "-1"}])
def test_without_a_quota_every_core_is_used(mount, files):
    mount(files)
    assert machine.thread_count() == 64
