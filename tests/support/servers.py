"""Real servers on loopback, started for a test and stopped after it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

LOCALE = "--locale=" + ("en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=120):
    """Return the condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(*names):
    """Find a program on PATH or where Debian keeps PostgreSQL, or else skip the test."""
    folders = [os.environ["PATH"], *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)]
    for name in names:
        if found := shutil.which(name, path=os.pathsep.join(folders)):
            return found
    pytest.skip(f"{names[0]} is not installed.")


@contextmanager
def running(command, ready, *, stop_with=signal.SIGTERM, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        wait_until(lambda: process.poll() is not None or ready(), command[0])
        assert process.poll() is None, f"{command[0]} did not start."
        yield process
    finally:
        process.send_signal(stop_with)
        process.wait()


def accepting(port):
    """Whether the PostgreSQL there has finished starting."""
    import psycopg

    try:
        psycopg.connect(host="127.0.0.1", port=port, user="postgres").close()
    except psycopg.OperationalError:
        return False
    return True


def postgresql_cluster(folder, port, *arguments):
    """Create a cluster whose user `postgres` needs no password. Each `with cluster():` runs it."""
    options = {"cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    create = [program("initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run([*create, LOCALE], check=True, capture_output=True, **options)
    serve = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
    serve += arguments
    return partial(running, serve, partial(accepting, port), stop_with=signal.SIGINT, **options)


@contextmanager
def postgresql_server(*arguments):
    """Yield the port of a new cluster. The arguments go to `postgres`."""
    port = free_port()
    with (
        tempfile.TemporaryDirectory(prefix="finaudit-postgresql-") as folder,
        postgresql_cluster(folder, port, *arguments)(),
    ):
        yield port


@contextmanager
def redis_server(port=None, certificate=None):
    """Yield the URL of a Redis that keeps nothing on disk. With a certificate it speaks only TLS."""
    port = port or free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    if certificate:
        command += ["--port", "0", "--tls-port", str(port), "--tls-auth-clients", "no"]
        command += ["--tls-cert-file", str(certificate), "--tls-key-file", str(certificate)]
    with running(command, lambda: listening(port)):
        yield f"{'rediss' if certificate else 'redis'}://127.0.0.1:{port}/0"


@contextmanager
def s3_server():
    """Yield the settings for an empty bucket. With them boto3 has no reason to call any other address."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    settings = {
        "S3_BUCKET": "finaudit",
        "S3_ENDPOINT_URL": endpoint,
        "S3_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with running(command, lambda: listening(port), env=os.environ | settings):
        create = (
            "import boto3, sys; boto3.client('s3', endpoint_url=sys.argv[1]).create_bucket(Bucket='finaudit')"
        )
        subprocess.run([sys.executable, "-c", create, endpoint], env=os.environ | settings, check=True)
        yield settings
