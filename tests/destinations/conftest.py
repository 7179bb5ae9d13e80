import pytest

from tests.support.crm_servers import SERVERS
from tests.support.deliveries import connect


@pytest.fixture(params=SERVERS)
def crm_name(request):
    return request.param


@pytest.fixture
def crm(crm_name):
    with SERVERS[crm_name]() as server:
        yield server


@pytest.fixture
def destination(crm_name, crm):
    return connect(crm_name, crm)
