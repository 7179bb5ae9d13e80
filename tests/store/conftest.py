from contextlib import closing

import pytest

from tests.support.harness import Clock
from triage.store.database import Database


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def db(new_database, clock):
    with closing(Database(new_database(), clock=clock)) as database:
        yield database
