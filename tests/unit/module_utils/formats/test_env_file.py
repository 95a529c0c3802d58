import pytest

from plugins.module_utils.formats.env_file import parse, parse_shell


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("A=1\nA = x y  \r\n", "x y"),
        ('A="x \\\ny"', "x y"),
        ("A=x\\  ", "x "),
        ("A=x \\\n y", "x  y"),
        ('A="x\nB=y"', "x\nB=y"),
        ("A='x \\\" y'", 'x \\" y'),
        ('A="\\"x\\" \\$y \\n"', '"x" $y \\n'),
        ('A=--k="v w" # kept', '--k="v w" # kept'),
        ("A=\"x\" 'y'", "xy"),
        ("# it's\n; A=1\nexport A=2\nA=", ""),
    ],
)
def test_reads_as_systemd_does(text, value):
    assert parse(text) == {"A": value}


def test_shell_files_may_export_and_comment():
    assert parse_shell('export A="x" # why\nB=y # why\n') == {"A": "x", "B": "y"}
