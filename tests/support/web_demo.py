"""`ridgelatch demo --web` in a process of its own, with a browser that only notes its address."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from tests.support.waiting import wait_until


@contextmanager
def web_demo(command, folder, environment=os.environ):
    """Yields what it printed, and the address that it gave to the browser. It must leave nothing behind."""
    opened, temporary, own = folder / "opened", folder / "temporary", folder / "own site"
    temporary.mkdir()
    browser = folder / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nopen({str(opened)!r}, 'w').write(sys.argv[1])\n")
    browser.chmod(0o700)
    settings = {"BROWSER": str(browser), "TMPDIR": str(temporary), "RIDGELATCH_SITE": str(own)}
    with subprocess.Popen(
        [*command, "demo", "--web"], cwd=folder, env=environment | settings, stdout=subprocess.PIPE, text=True
    ) as run:
        try:
            said = "".join(run.stdout.readline() for _ in range(3))
            yield said, wait_until(lambda: opened.exists() and opened.read_text(), "the browser")
        finally:
            run.send_signal(signal.SIGTERM)
    assert run.returncode == 0 and not own.exists() and not list(temporary.iterdir())
