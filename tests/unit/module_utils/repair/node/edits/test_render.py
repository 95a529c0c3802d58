import pytest

from plugins.module_utils.repair.node.edits.render import EditError, render_edit, safe_diff

DEFAULT = "/etc/default/kubelet"
SITE = "/etc/systemd/system/kubelet.service.d/20-site.conf"
OURS = "/etc/systemd/system/kubelet.service.d/zz-noloop.conf"
FLAG = {"op": "flag", "path": DEFAULT, "variable": "KUBELET_EXTRA_ARGS", "name": "resolv-conf", "value": "/new"}
KEY = {"op": "yaml", "path": "/c.yaml", "keys": ["resolvConf"], "value": "/new"}
ALIASES = {**KEY, "keys": ["spec", "hostAliases"], "value": [{"ip": "10.0.0.1", "hostnames": ["a.example"]}]}
ALIASES_TEXT = "  hostAliases:\n  - ip: 10.0.0.1\n    hostnames:\n    - a.example\n"


@pytest.fixture
def render(make_root, kubeadm_files):
    """Apply an edit, and check that applying it again changes nothing."""

    def apply(edit, before, files=()):
        root = make_root({**kubeadm_files, **dict(files)})
        after = render_edit(root, edit, before.encode() if isinstance(before, str) else before)
        assert render_edit(make_root({edit["path"]: after}), edit, after) == after
        return after if isinstance(before, bytes) else after.decode()

    return apply


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, 'V="--resolv-conf=/new"\n'),
        ("V=\n", "V=--resolv-conf=/new\n"),
        ("# V=x\r\nA=1", '# V=x\r\nA=1\r\nV="--resolv-conf=/new"\r\n'),
        ("V='--v=2' \r\nA=1\r\n", "V='--v=2 --resolv-conf=/new' \r\nA=1\r\n"),
        ("V=--v=1\nV=--v=2\n", "V=--v=1\nV=--v=2 --resolv-conf=/new\n"),
        ('V="--resolv-conf \\\n /old --v=2"\n', 'V="--resolv-conf=/new --v=2"\n'),
        ('V="--resolv-conf=\\"\\" --v=2"\n', 'V="--resolv-conf=/new --v=2"\n'),
        ('V=--resolv-conf="/old"\n', "V=--resolv-conf=/new\n"),
        ("V=--resolv-conf /new\n", "V=--resolv-conf /new\n"),
        # As Kubespray renders kubelet_custom_flags, without and with earlier ones.
        ('V="--v=2 \\\n "\n', 'V="--v=2 \\\n --resolv-conf=/new"\n'),
        ('V="--v=2 \\\n --a=b"\n', 'V="--v=2 \\\n --a=b --resolv-conf=/new"\n'),
    ],
)
def test_flag(render, before, after):
    assert render(FLAG, before and before.replace("V=", "KUBELET_EXTRA_ARGS=")) == after.replace(
        "V=", "KUBELET_EXTRA_ARGS="
    )


def test_other_bytes_stay(render):
    assert render(FLAG, b"# r\xe9seau\n") == b'# r\xe9seau\nKUBELET_EXTRA_ARGS="--resolv-conf=/new"\n'
    assert render(KEY, "resolvConf: /old\r\n".encode("utf-16")) == "resolvConf: /new\r\n".encode("utf-16")


def test_inherited_flags_stay(render):
    files = {SITE: "[Service]\nEnvironment='KUBELET_EXTRA_ARGS=--a=\"b c\"'\n"}
    assert render(FLAG, None, files) == 'KUBELET_EXTRA_ARGS="--a=\\"b c\\" --resolv-conf=/new"\n'


def test_a_flag_before_the_kubelet_is_installed(make_root):
    assert render_edit(make_root({"/etc/hosts": ""}), FLAG, None) == b'KUBELET_EXTRA_ARGS="--resolv-conf=/new"\n'


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/bin/kubelet \\\n--resolv-conf=/old $A", "/bin/kubelet  --resolv-conf=/old $A --resolv-conf=/new"),
        ("/bin/sh -c 'exec kubelet --v=2'", "/bin/sh -c 'exec kubelet --v=2 --resolv-conf=/new'"),
    ],
)
def test_drop_in(render, command, expected):
    edit = {**FLAG, "path": OURS, "variable": ""}
    first = render({**edit, "value": "/first"}, None, {SITE: f"[Service]\nExecStart=\nExecStart={command}\n"})
    assert render(edit, first).endswith(f"[Service]\nExecStart=\nExecStart={expected}\n")


@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [
        (KEY, 'a: 1\nresolvConf: "/old" # why\r\n', 'a: 1\nresolvConf: "/new" # why\r\n'),
        (KEY, "resolvConf: '/a'\nresolvConf: '/b'\n", "resolvConf: '/a'\nresolvConf: '/new'\n"),
        (KEY, "resolvConf:\na: 1\n", "resolvConf: /new\na: 1\n"),
        (KEY, "resolvConf: >-\n  /old\na: 1\n", "resolvConf: /new\na: 1\n"),
        (KEY, "---\r\na:\r\n- b # c\r\n# d\r\n", "---\r\na:\r\n- b # c\r\nresolvConf: /new\r\n# d\r\n"),
        (KEY, "a: 1", "a: 1\nresolvConf: /new\n"),
        (KEY, None, "resolvConf: /new\n"),
        (KEY, '{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "resolvConf": "/new"\n}\n'),
        (KEY, '{"resolvConf":null}', '{"resolvConf":"/new"}'),
        ({**KEY, "value": "no"}, "resolvConf: /old\n", 'resolvConf: "no"\n'),
        ({**KEY, "value": "a\nb: c"}, "resolvConf: '/old'\n", 'resolvConf: "a\\nb: c"\n'),
        (ALIASES, "spec:\n  a: 1\nstatus: {}\n", f"spec:\n  a: 1\n{ALIASES_TEXT}status: {{}}\n"),
        (ALIASES, "spec:\n  hostAliases:\n    - ip: x\n  a: 1\n", f"spec:\n{ALIASES_TEXT}  a: 1\n"),
        (ALIASES, "a: 1\n", f"a: 1\nspec:\n{ALIASES_TEXT}"),
    ],
)
def test_yaml(render, edit, before, after):
    assert render(edit, before) == after


@pytest.mark.parametrize(
    ("edit", "before", "cause"),
    [
        ({**FLAG, "value": "/a b"}, None, "quoting"),
        ({**FLAG, "value": "/a\nB=$(c)"}, None, "quoting"),
        ({**FLAG, "variable": "UNUSED"}, None, "doesn't pass it on"),
        (FLAG, 'A="SECRET\n', "quotes"),
        (FLAG, "A=1\n".encode("utf-16"), "not UTF-8"),
        (KEY, "a: [SECRET\n", "line 1"),
        (KEY, "resolvConf: &r /old\nother: *r\n", "alias"),
        (ALIASES, "spec: SECRET\n", "not a mapping"),
        ({"op": "write", "path": "/a"}, None, "needs content"),
        ({"op": "move", "path": "/a"}, None, "not one of"),
    ],
)
def test_refusals(render, edit, before, cause):
    with pytest.raises(EditError, match=cause) as caught:
        render(edit, before)
    assert edit["path"] in str(caught.value)
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize(
    ("edit", "before", "shown"),
    [
        (KEY, "t: SECRET\nresolvConf: /old\nu: SECRET\n", ("\nresolvConf: /old\n", "\nresolvConf: /new\n")),
        (KEY, "t: SECRET\n", ("\n", "\nresolvConf: /new\n")),
        (KEY, "resolvConf: /old # SECRET\n", ("resolvConf: /old # <hidden>\n", "resolvConf: /new # <hidden>\n")),
        (KEY, "{t: SECRET, resolvConf: /a}", ("{<hidden>, resolvConf: /a}\n", '{<hidden>, resolvConf: "/new"}\n')),
        (
            FLAG,
            'T=SECRET\nKUBELET_EXTRA_ARGS="--v 2 --t=SECRET --u SECRET"\n',
            tuple(
                f'\nKUBELET_EXTRA_ARGS="--v 2 --t=<hidden> --u <hidden>{end}"\n' for end in ("", " --resolv-conf=/new")
            ),
        ),
        ({"op": "write", "path": "/a", "content": "a\nc\n"}, "a\nb\n", ("a\nb\n", "a\nc\n")),
    ],
)
def test_diffs_show_the_change_and_no_secret(render, edit, before, shown):
    assert safe_diff(edit, before.encode(), render(edit, before.encode())) == shown
