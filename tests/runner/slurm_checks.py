"""What must hold while `backend=slurm` runs, with a real Slurm or a stand-in. All of it is on 127.0.0.1."""

import socket
import ssl
import stat
from pathlib import Path

import distributed
import psutil
import pytest

from mlcbench.runner.backends.tls import temporary_key


def first_bytes(port, request=b"", context=None):
    """What a server sends before it hangs up. Dask greets every peer that it lets in."""
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=60) as plain:
            peer = context.wrap_socket(plain) if context else plain
            with peer:
                peer.sendall(request)
                return peer.recv(100)
    except (ssl.SSLError, ConnectionResetError, BrokenPipeError):
        return b""


def tls_client(trusted, key=None):
    context = ssl.create_default_context(cafile=trusted)
    context.check_hostname = False
    if key:
        context.load_cert_chain(key)
    return context


def check_only_the_key_lets_in(command, fit, output):
    """Check a run whose one worker is at work, given two process IDs. Return a line of its private key."""
    (key,) = Path(output).glob("logs/*.pem")
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    secret = key.read_text().splitlines()[5]
    scheduler, worker = psutil.Process(command), psutil.Process(fit).parent()
    processes = [scheduler, worker, *worker.children(recursive=True)]
    for process in processes:
        assert secret not in str(process.cmdline()) + str(process.environ())

    listening = [c.laddr for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert [address.ip for address in listening] == ["127.0.0.1"] * 2  # the scheduler, then the worker
    with temporary_key(Path.cwd()) as other_key:
        for _, port in listening:
            assert first_bytes(port, context=tls_client(key, key))
            assert not first_bytes(port, context=tls_client(key))
            assert not first_bytes(port, context=tls_client(key, other_key))
            assert b"HTTP" not in first_bytes(port, b"GET /health HTTP/1.0\r\n\r\n")
    with pytest.raises(OSError):
        distributed.Client(f"tcp://127.0.0.1:{listening[0].port}", timeout=1, set_as_default=False)
    return secret


def files_with(secret, folder):
    return [
        path for path in Path(folder).rglob("*") if path.is_file() and secret.encode() in path.read_bytes()
    ]
