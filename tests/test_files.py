import numpy as np

from mlcbench.files import read_arrays, write_arrays


def test_no_damage_to_a_cache_file_gets_through(tmp_path):
    path = tmp_path / "arrays.npz"
    write_arrays(path, {"y_0": np.arange(10), "supports_0": np.ones((3, 2))})
    content = path.read_bytes()
    assert list(read_arrays(path)) == ["y_0", "supports_0"]
    for at in range(len(content)):
        for damaged in (content[:at], bytes(at), content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]):
            path.write_bytes(damaged)
            assert read_arrays(path) is None
