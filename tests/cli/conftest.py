from types import SimpleNamespace

import pytest

from skmix.cli import main


@pytest.fixture
def skmix(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and return its status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
