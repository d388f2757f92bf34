import ipaddress
import sys

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

_foreign_hosts = []


def _refuse_foreign_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    try:
        is_local = host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        _foreign_hosts.append(host)
        raise RuntimeError(f"a test tried to reach {host}")


sys.addaudithook(_refuse_foreign_hosts)


@pytest.fixture(autouse=True)
def loopback_only():
    """Fails the test even if the code under test swallowed the refusal."""
    yield
    reached, _foreign_hosts[:] = list(_foreign_hosts), []
    assert not reached


@pytest.fixture
def rng():
    return np.random.default_rng(2026)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
