"""Whatever a CRM does on the way, a lead ends as exactly one task."""

import pytest

from tests.support.deliveries import a_task, connect, deliver, last_write
from triage.core.errors import RateLimited, ServiceRefused, TemporaryFailure


@pytest.fixture(autouse=True)
def _ends_with_one_task(crm):
    yield
    assert len([task for task in crm.tasks if "Sales: Ana Lima" in task.title]) == 1
    assert len(crm.contacts) == 1


def fail_then_retry(destination, error, settle=lambda: None):
    """The last step fails once and is taken again by the pipeline's rule: settle, look, only then write."""
    write = last_write(destination, a_task())
    with pytest.raises(error):
        destination.create(write)
    settle()
    return (None if destination.repeatable else destination.find(write)) or destination.create(write)


def test_success(destination):
    deliver(destination, a_task())


def test_existing_contact(destination, crm):
    contact = crm.add_contact("ana@cliente.example")

    deliver(destination, a_task())

    assert crm.tasks[0].contact_id == contact.id


def test_duplicate_conflict(destination, crm):
    crm.fail(409, on="task")

    assert fail_then_retry(destination, TemporaryFailure).id == crm.tasks[0].id


def test_paging(destination, crm):
    crm.page_size = 2
    for number in range(5):
        deliver(destination, a_task(key=f"older {number}", title="Older"))
    crm.write_then_drop()

    assert fail_then_retry(destination, TemporaryFailure).id == crm.tasks[-1].id


def test_rate_limit(destination, crm):
    crm.throttle(on="task")

    assert fail_then_retry(destination, RateLimited).id == crm.tasks[0].id


def test_refused_token_then_recovery(destination, crm):
    crm.fail(401, on="task", times=None)

    assert fail_then_retry(destination, ServiceRefused, crm.clear).id == crm.tasks[0].id


def test_wrote_the_record_then_dropped_the_connection(destination, crm):
    crm.write_then_drop()

    assert fail_then_retry(destination, TemporaryFailure).id == crm.tasks[0].id


def test_commit_after_our_timeout(crm_name, crm):
    crm.commit_late()

    assert (
        fail_then_retry(connect(crm_name, crm, timeout=1), TemporaryFailure, crm.release).id
        == crm.tasks[0].id
    )


def test_lagging_list(destination, crm):
    deliver(destination, a_task(key="older", title="Older"))
    crm.lag()
    crm.write_then_drop()

    assert fail_then_retry(destination, TemporaryFailure, crm.catch_up).id == crm.tasks[-1].id
