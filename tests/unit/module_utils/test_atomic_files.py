import pytest

from plugins.module_utils.atomic_files import drafted


def test_two_writers_of_one_file_never_mix_their_bytes(tmp_path):
    path = tmp_path / "state"
    with drafted(str(path), writer="1") as slow:
        slow.write(b"slow")
        with drafted(str(path), writer="2") as fast:
            fast.write(b"faster")
        assert path.read_bytes() == b"faster"
    assert [(one.name, one.read_bytes()) for one in tmp_path.iterdir()] == [("state", b"slow")]


def test_an_interrupted_writer_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "state"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), drafted(str(path)) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(one.name, one.read_bytes()) for one in tmp_path.iterdir()] == [("state", b"old")]
