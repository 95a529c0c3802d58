import errno
import os

import pytest

from plugins.module_utils.node.root import FileError, LinkLoop, Missing, NotAFile, Root, TooLarge, Unreadable


def test_links_resolve_inside_the_root(make_root):
    root = make_root({"/run/x/real": "in", "/var/run": "-> /run", "/etc/a": "-> ../../../../var/run/x/../x/real"})
    assert root.resolve("/etc/a") == "/run/x/real"
    assert root.read_text("/etc/a") == "in"
    assert root.locate("/var/run/new/file") == f"{root.prefix}/run/new/file"


@pytest.mark.parametrize("path", ["/absolute", "/relative", "/folder/outside", "/../outside", "/no/../../outside"])
def test_no_path_leads_out(make_root, tmp_path, path):
    (tmp_path / "outside").write_text("out")
    root = make_root({"/absolute": f"-> {tmp_path}/outside", "/relative": "-> ../outside", "/folder": "-> .."})
    assert root.locate(path).startswith(f"{root.prefix}/")
    assert not root.exists(path)
    with pytest.raises(Missing):
        root.read_bytes(path)


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("/loop", LinkLoop),
        ("/fifo", NotAFile),
        ("/d", NotAFile),
        ("/d/big", TooLarge),
        ("/d/big/x", Missing),
        ("/\0", Missing),
    ],
)
def test_tells_why_a_file_cannot_be_read(make_root, path, error):
    root = make_root({"/loop": "-> loop", "/d/big": "12345"})
    os.mkfifo(f"{root.prefix}/fifo")
    with pytest.raises(FileError) as caught:
        root.read_bytes(path, limit=4)
    assert type(caught.value) is error


def test_no_permission_is_not_missing(make_root, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    root = make_root({"/d/file": "x"})
    with monkeypatch.context() as patch:  # modes don't stop root, which the tests may run as
        patch.setattr(os, "open", refuse)
        patch.setattr(os, "listdir", refuse)
        with pytest.raises(Unreadable, match="Permission denied"):
            root.read_bytes("/d/file")
        with pytest.raises(Unreadable):
            root.glob("/d/*")


def test_glob(make_root):
    root = make_root({"/d/b.conf": "", "/d/a.conf": "-> /dev/null", "/d/.c.conf": "", "/d/x": "", "/e": "-> /d"})
    assert root.glob("/e/*.conf") == ["/e/a.conf", "/e/b.conf"]
    assert root.glob("/*/x") == ["/d/x", "/e/x"]
    assert root.read_bytes("/d/a.conf") == b""


def test_a_root_must_be_a_folder(tmp_path):
    with pytest.raises(FileError, match="is not a folder"):
        Root(str(tmp_path / "typo"))
