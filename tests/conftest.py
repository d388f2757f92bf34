import signal

import numpy as np
import pytest
from hypothesis import settings

from tests.loopback import foreign_hosts

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A shell starts a background job with Ctrl-C ignored, and the tests that send it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def loopback_only():
    """Fails the test even if the code under test swallowed the refusal."""
    yield
    reached, foreign_hosts[:] = list(foreign_hosts), []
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


@pytest.fixture(scope="session")
def _stand_in():
    from tests.ibm.stand_in import StandIn

    server = StandIn()
    yield server
    server.shutdown()


@pytest.fixture
def ibm(_stand_in, tmp_path, monkeypatch):
    """The stand-in service, as the saved account of a user in an empty folder. Pauses are cut short."""
    from qiskit_qgnn.ibm import limits, remote, service
    from tests.ibm.stand_in import client_environment

    _stand_in.reset()
    for name, value in client_environment(_stand_in.url, tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(service, "RETRY_PAUSES", (0.01, 0.01))
    monkeypatch.setattr(remote, "POLL_SECONDS", (0.01, 0.01))
    monkeypatch.setattr(limits, "SUBMISSIONS_A_MINUTE", 1000)
    return _stand_in
