import pytest

from drivers import HOSTS


@pytest.fixture
def start(tmp_path):
    """Makes a host, and stops its model after the test."""
    hosts = []

    def make(name, age=""):
        hosts.append(HOSTS[name](tmp_path, age))
        hosts[-1].steady()
        return hosts[-1]

    yield make
    for host in hosts:
        host.model.shutdown()
        host.model.server_close()


@pytest.fixture(params=HOSTS)
def host(request, start):
    return start(request.param)
