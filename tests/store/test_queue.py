from datetime import timedelta

import pytest
import sqlalchemy as sa

from tests.support.concurrency import together
from triage.core.jobs import JobStatus
from triage.store import jobs
from triage.store.jobs import NewJob
from triage.store.tables.jobs import JobRow

LEASE = timedelta(seconds=30)


def add(db, *keys, revive=False, **fields):
    with db.write() as tx:
        jobs.enqueue(tx, *(NewJob(key=str(key), type="chore", **fields) for key in keys), revive=revive)


def claim(db, limit=10, **options):
    return db.write_alongside(lambda tx: jobs.claim(tx, "chore", limit=limit, lease=LEASE, **options))


def release(db, job, status=JobStatus.DONE):
    with db.write() as tx:
        return jobs.release_if_leased(tx, job, status)


def keys(claimed):
    return [job.key for job in claimed]


def test_a_claim_takes_the_oldest_due_jobs_up_to_its_limit(db, clock):
    add(db, "later", run_after=clock.now + LEASE)
    add(db, "a", "b", "c")

    assert [keys(claim(db, 2)) for _ in range(3)] == [["a", "b"], ["c"], []]


def test_a_claim_by_id_takes_that_job_alone_and_once(db):
    add(db, "a", "b")

    assert [keys(claim(db, only_id=job_id)) for job_id in (2, 2, 3)] == [["b"], [], []]


def test_claimers_at_once_never_share_a_job(db):
    add(db, *range(120))

    def drain():
        return [key for claimed in iter(lambda: claim(db, 7), []) for key in keys(claimed)]

    taken = [key for each in together(*[drain] * 4) for key in each]

    assert sorted(map(int, taken)) == list(range(120))


def test_a_lane_runs_one_job_at_a_time_in_order(db):
    add(db, "a1", "a2", lane="a")
    add(db, "b1", lane="b")

    first, other = claim(db)
    assert (first.key, other.key, claim(db), claim(db, only_id=2)) == ("a1", "b1", [], [])
    release(db, first, JobStatus.FAILED)

    assert keys(claim(db)) == ["a2"]


def test_a_known_key_runs_again_only_if_revived_and_remembers_its_claims(db):
    add(db, "a")
    release(db, *claim(db))

    add(db, "a")
    assert claim(db) == []
    add(db, "a", revive=True)

    assert [job.claims for job in claim(db)] == [2]


def test_reviving_leaves_a_running_job_its_lease(db):
    add(db, "a")
    (job,) = claim(db)

    add(db, "a", revive=True)

    assert claim(db) == []
    assert release(db, job)


def test_only_the_holder_of_a_lease_can_renew_it(db, clock):
    add(db, "kept", "lost")
    kept, lost = claim(db)
    release(db, lost, JobStatus.PENDING)
    claim(db)

    with db.write() as tx:
        assert jobs.renew(tx, [kept, lost], LEASE * 3) == {(kept.id, kept.lease_token)}
    clock.advance(seconds=31)

    with db.write() as tx:
        assert keys(jobs.expired(tx)) == ["lost"]


def test_the_schema_refuses_a_running_job_with_no_lease(db):
    add(db, "a")

    with pytest.raises(sa.exc.IntegrityError), db.write() as tx:
        tx.update(tx.get(JobRow, 1), JobRow, status=JobStatus.PROCESSING)
