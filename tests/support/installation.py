"""A real installation: `finaudit` commands as processes, on a data folder of their own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.servers import free_port, wait_until

ROOT = Path(__file__).parents[2]
# Settings in the environment belong to a real installation, which must not be touched.
REAL_SETTINGS = ("FINAUDIT_", "DATABASE_URL", "REDIS_URL", "S3_", "EMAIL_", "OIDC_")


class Installation:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(REAL_SETTINGS)},
            "FINAUDIT_HOME": str(self.home),
            "DJANGO_SETTINGS_MODULE": "finaudit.settings",
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests/support/site")]),
            "BROWSER": "true",
        }
        self._log = folder / "output.log"
        self._processes = []

    @property
    def output(self):
        """What the started processes have printed since the last `up`."""
        return self._log.read_text()

    def run(self, *arguments):
        """Run a command to its end."""
        return self.python("-m", "finaudit", *arguments)

    def shell(self, code):
        """Run Python in the installation, with its models imported, and return what it prints."""
        done = self.python("-m", "django", "shell", "-v0", "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, *arguments):
        with self._log.open("a") as log:
            command = [sys.executable, "-m", "finaudit", *arguments]
            process = psutil.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        self._processes.append(process)
        return process

    def up(self, command="up"):
        """Start `finaudit up`, `demo` or `web`, and wait until it serves."""
        self._log.write_text("")
        process = self.start(command, "--port", str(self.port))
        wait_until(lambda: "Ctrl-C" in self.output or process.poll() is not None, command, seconds=300)
        assert process.poll() is None, self.output
        return process

    def printed(self, pattern):
        """The first group of the pattern in the output, such as a link or a password."""
        return re.search(pattern, self.output)[1]

    def stop(self):
        for process in self._processes:
            if process.poll() is None:
                for member in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()

    def python(self, *arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)


@pytest.fixture
def installation(tmp_path):
    """Not yet started. Set `installation.env["DATABASE_URL"]` first for PostgreSQL."""
    installation = Installation(tmp_path)
    yield installation
    installation.stop()


@pytest.fixture
def new_installation(tmp_path):
    """`new_installation("b", DATABASE_URL=...)` is one more, or another host, with a folder of its own."""
    with ExitStack() as stack:

        def make(name, **settings):
            installation = Installation(tmp_path / name)
            installation.env |= settings
            stack.callback(installation.stop)
            return installation

        yield make
