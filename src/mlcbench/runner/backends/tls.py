"""The key with which the scheduler, client and workers of one Slurm run prove themselves to each other."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from distributed import Security

from mlcbench.errors import InputError


@contextmanager
def temporary_key(folder: Path) -> Iterator[Path]:
    """Yield a file of mode 0600 in this folder, with a new private key and its certificate."""
    descriptor, path = tempfile.mkstemp(prefix="key-", suffix=".pem", dir=folder)
    # Another process removes the file once its input ends, so that this also happens if we are killed.
    remover = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line; rm -f -- "$1"', "sh", path],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        with open(descriptor, "wb") as file:
            if os.fstat(descriptor).st_mode & 0o077:
                raise InputError(
                    f"The file system of {folder} ignores file modes, so others could read the run's key. "
                    "Set output to a folder elsewhere."
                )
            file.write(_key_and_certificate())
        yield Path(path)
    finally:
        remover.communicate(b"\n")


def mutual_tls(key: Path) -> Security:
    """Dask's settings for talking only to those who hold this key."""
    roles = ("client", "scheduler", "worker")
    files = {f"tls_{role}_{part}": str(key) for role in roles for part in ("cert", "key")}
    return Security(require_encryption=True, tls_ca_file=str(key), **files)


def _key_and_certificate() -> bytes:
    """Not `Security.temporary`, whose certificate a node refuses while its clock is behind ours."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "mlcbench")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=365))
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
