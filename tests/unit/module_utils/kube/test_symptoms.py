import pytest

from plugins.module_utils.kube import symptoms


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ('2019-04-17T00:18:44.486Z [FATAL] plugin/loop: Loop ([::1]:3 -> :53) detected for zone ".", SECRET-', "loop"),
        ("plugin/forward: no nameservers found", "file"),
        ('plugin/forward: not an IP address or file: "https://u:SECRET-@dns.example"', "corefile"),
        ("/etc/coredns/Corefile:9 - Error during parsing: Unknown directive 'SECRET-'", "corefile"),
        ("plugin/etcd: Corefile:4 - Error during parsing: unknown property 'SECRET-'", "corefile"),
        ('[INFO] plugin/ready: Still waiting on: "kubernetes"', "other"),
    ],
)
def test_a_phrase_holds_no_secret_and_is_known_again(line, kind):
    found = symptoms.in_log(f".:53\n{line}\n[INFO] SIGTERM\n")
    assert found.kind == kind and "SECRET" not in found.phrase and symptoms.in_log(found.phrase) == found


def test_queries_and_unknown_lines_are_not_kept():
    log = '[INFO] 10.0.0.1:5 - 1 "A IN plugin/forward: no nameservers found"\n[FATAL] plugin/azure: SECRET-\n'
    assert symptoms.in_log(log) is None
