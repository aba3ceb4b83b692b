"""The project works as users get it: installed by pip, far from the checkout, with no extras."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest

from host.firmware.source import ROOT
from tests.support.http_visitor import HttpVisitor
from tests.support.web_demo import web_demo

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT, cwd=folder)
    return next(folder.glob("ridgelatch-*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_both_demos_run_in_a_fresh_environment(package, tmp_path):
    requirement = package(tmp_path)
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=tmp_path)

    assert run(python, "-c", "import device; print(device.__file__)", cwd=tmp_path).startswith(str(tmp_path))
    ridgelatch = python.with_name("ridgelatch")
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert run(ridgelatch, "--version", cwd=tmp_path).split()[-1] == version
    run(ridgelatch, "demo", cwd=tmp_path)  # exits 0 only if the door told fingers apart

    with web_demo([ridgelatch], tmp_path, ENVIRONMENT) as (_, entrance):
        visitor = HttpVisitor(entrance)
        visitor.take_token(entrance)
        assert "finger: admitted" in visitor.post("/practice/press?door=front", {"finger": "Ada"})
        assert "finger: refused" in visitor.post("/practice/press?door=front", {"finger": "Eve"})
        assert visitor.get("/static/style.css") and visitor.get("/static/live.js")
