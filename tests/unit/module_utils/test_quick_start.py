import subprocess
import sys
import zipfile

import pytest

from plugins.module_utils import quick_start

COUNT_COMPILATIONS = """
import sys
compiled = []
sys.addaudithook(lambda event, args: compiled.append(str(args[1])) if event == "compile" else None)
sys.path.insert(0, sys.argv[1])
import quick_start, one, two
print(one.VALUE, two.VALUE, sum(name.endswith("one.py") for name in compiled))
"""


@pytest.fixture
def payload(tmp_path):
    with zipfile.ZipFile(tmp_path / "payload.zip", "w") as archive:
        archive.write(quick_start.__file__, "quick_start.py")
        archive.writestr("one.py", "VALUE = 1")
        archive.writestr("two.py", "VALUE = 2")
    return tmp_path / "payload.zip"


def test_a_later_import_from_the_zip_is_compiled_once(payload):
    assert subprocess.check_output([sys.executable, "-c", COUNT_COMPILATIONS, payload], text=True) == "1 2 1\n"
