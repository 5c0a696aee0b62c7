import threading

import pytest

from fda_core import DataError
from fda_core.ui.server import jobs
from fda_core.ui.server.jobs import Job
from fda_core.ui.widgets.job_panel import status_text


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setattr(jobs, "QUEUE", jobs.JobQueue(workers=1))


@pytest.fixture
def running():
    """A job that holds the only worker until it is cancelled."""
    started = threading.Event()

    def work(job):
        started.set()
        while True:
            job.report(0.5, "working")
            job.wait(0.005)

    job = Job("Long", work).start({}, "long")
    assert started.wait(60)
    yield job
    job.cancel()
    assert job.wait(60)


def finished(work):
    job = Job("Job", work).start({}, "job")
    assert job.wait(60)
    return job


def test_background_work_waits_until_no_job_runs(running):
    waiting = threading.Thread(target=jobs.QUEUE.wait_until_idle, daemon=True)
    waiting.start()
    waiting.join(0.05)
    assert waiting.is_alive()
    running.cancel()
    waiting.join(60)
    assert not waiting.is_alive()


def test_a_running_job_can_be_cancelled(running):
    running.cancel()
    assert running.wait(60)
    assert running.state == "cancelled"


def test_visitors_queue_in_order_and_see_their_place(running):
    order = []
    waiting = [Job("Job", lambda _, name=name: order.append(name)).start({}, "job") for name in "abc"]
    assert [job.place for job in waiting] == [1, 2, 3]
    waiting[0].cancel()
    assert waiting[0].state == "cancelled"
    assert "number 2 in the queue" in status_text(waiting[2])
    running.cancel()
    assert waiting[2].wait(60)
    assert order == ["b", "c"]


def test_a_new_job_cancels_the_last_of_its_name(running):
    named = {}
    first, second = (Job("Job", lambda _: 1).start(named, "job") for _ in range(2))
    assert (first.state, second.place) == ("cancelled", 1)
    second.cancel()


def test_a_users_mistake_is_shown_and_a_fault_is_only_logged(caplog):
    def mistake(job):
        raise DataError("Add samples.")

    assert finished(mistake).error == "Add samples."
    assert finished(lambda _: 1 / 0).error == jobs.UNEXPECTED
    assert "ZeroDivisionError" in caplog.text
    assert finished(lambda _: 7).state == "done"


def test_time_left_follows_the_pace(monkeypatch):
    job, now = Job("Job", lambda _: None), [100.0]
    monkeypatch.setattr("fda_core._base.progress.monotonic", lambda: now[0])
    job.report(0, "")
    assert job.pace.seconds_left() is None
    now[0] = 110.0
    job.report(0.25, "ridge")
    assert job.pace.seconds_left() == pytest.approx(30)
    assert status_text(job) == "25% · about 30 s left · Ridge regression"


def test_too_little_memory_is_named():
    def work(job):
        raise MemoryError

    job = Job("Comparison", work)
    job.run()
    assert job.state == "failed" and "not enough memory" in job.error
