"""Settings and fixtures that every test shares."""

import os
import subprocess
import textwrap

import pytest
from hypothesis import HealthCheck, settings

from host.firmware import source
from tests.support.unix_port import micropython_or_skip

pytest_plugins = ["tests.support.owner"]

# The same examples on every run, and no deadlines for a busy machine to miss.
settings.register_profile(
    "ridgelatch", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("ridgelatch")


def pytest_addoption(parser):
    parser.addoption("--sensor-port", help="run the drivers' conformance suite on the module at this port")
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail a test that would skip, unless its reason starts with 'not applicable'",
    )


def fail_if_skipped(report, config):
    if config.getoption("--no-skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith("not applicable"):
            report.outcome, report.longrepr = "failed", f"would skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session")
def micropython_program():
    """The path of the MicroPython unix port."""
    return micropython_or_skip()


@pytest.fixture(scope="session")
def staged_firmware(tmp_path_factory):
    """A folder from which MicroPython can import the firmware."""
    folder = tmp_path_factory.mktemp("firmware")
    source.stage(folder)
    return folder


@pytest.fixture
def micropython(micropython_program, staged_firmware, tmp_path):
    """Runs a script that may import the firmware, in `tmp_path`. Returns what it printed."""

    def run(script, *arguments, heap="2M", timeout=120):
        path = tmp_path / "script.py"
        path.write_text(source.fold(textwrap.dedent(script)), encoding="utf-8")
        done = subprocess.run(
            [micropython_program, "-X", f"heapsize={heap}", path, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"MICROPYPATH": f".frozen:{staged_firmware}"},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == 0, f"MicroPython exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    return run
