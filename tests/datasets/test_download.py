import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mlcbench.datasets import DatasetUnavailable, download, load_config
from mlcbench.errors import InputError

CONTENT = b"a,p,q\n" + b"1,0,1\n2,1,0\n" * 500


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/silent":
            self.rfile.read(1)  # until the client gives up
            return
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:3000], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("MLCBENCH_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLCBENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("MLCBENCH_CACHE", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def entry(server, *routes):
    base, sha256 = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(CONTENT).hexdigest()
    files = [{"path": f"toy/{route}.csv", "url": f"{base}/{route}", "sha256": sha256} for route in routes]
    return {"name": "toy", "labels": -2, "files": files}


def test_only_missing_files_are_downloaded(server, tmp_path):
    assert len(load_config(entry(server, "train")).Y) == 1000
    assert len(load_config(entry(server, "train", "test")).Y) == 2000
    assert server.requests == ["/train", "/test"]
    assert sorted(path.name for path in (tmp_path / "data").rglob("*")) == ["test.csv", "toy", "train.csv"]


@pytest.mark.parametrize(
    ("route", "cause"),
    [("cut", "failed"), ("wrong", "wrong checksum"), ("gone", "HTTP 404"), ("silent", "Timeout")],
)
def test_a_failed_download_leaves_nothing_behind(route, cause, server, tmp_path, monkeypatch):
    if route == "silent":
        monkeypatch.setattr(download, "_TIMEOUT", (4, 0.1))
    with pytest.raises(DatasetUnavailable, match=f"{cause}.*Put http://127.*/{route} at .*toy.{route}.csv"):
        load_config(entry(server, route, "second"))
    assert server.requests == [f"/{route}"]
    assert [path.name for path in tmp_path.rglob("*")] == ["data"]


def test_offline_makes_no_request(server, monkeypatch):
    monkeypatch.setenv("MLCBENCH_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="MLCBENCH_OFFLINE"):
        load_config(entry(server, "train"))
    assert not server.requests


def test_a_read_only_data_folder_sends_downloads_to_the_cache(server, tmp_path, monkeypatch):
    # Permission bits do not stop root, which CI may be.
    monkeypatch.setattr(download, "_is_writable", lambda folder: folder.name != "data")
    assert download.fetch(entry(server, "train")) == [tmp_path / "cache/datasets/toy/train.csv"]


def test_an_altered_local_file_is_refused_and_left_alone(server):
    (path,) = download.fetch(entry(server, "train"))
    path.write_bytes(CONTENT[:-6])
    with pytest.raises(InputError, match="SHA-256"):
        load_config(entry(server, "train"))
    assert path.read_bytes() == CONTENT[:-6]
