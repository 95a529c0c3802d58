import hashlib
import json

import pytest

UNIT = "/etc/systemd/system/kubelet.service"
DEFAULT = "/etc/default/kubelet"
FLAGS_ENV = "/var/lib/kubelet/kubeadm-flags.env"
CONFIG = "/var/lib/kubelet/config.yaml"
DROP_IN = f"{UNIT}.d/20-site.conf"
OURS = (f"{UNIT}.d/zz-noloop.conf", "")
EXTRA = (DEFAULT, "KUBELET_EXTRA_ARGS")


def command(arguments):
    return {DROP_IN: f"[Service]\nExecStart=\nExecStart={arguments}\n"}


@pytest.mark.parametrize(
    ("files", "found", "place"),
    [
        ({}, [], EXTRA),
        (
            {
                FLAGS_ENV: 'KUBELET_KUBEADM_ARGS="--resolv-conf /a"',
                DEFAULT: "KUBELET_EXTRA_ARGS=--resolv_conf='/b'\r\n",
            },
            [("/a", FLAGS_ENV), ("/b", DEFAULT)],
            EXTRA,
        ),
        (
            {DROP_IN: '[Service]\nEnvironment=A=b "KUBELET_EXTRA_ARGS=--v=2 \\\n#x\n --resolv-conf=/a"'},
            [("/a", DROP_IN)],
            EXTRA,
        ),
        (
            {DROP_IN: "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--resolv-conf=/a", DEFAULT: "KUBELET_EXTRA_ARGS="},
            [],
            EXTRA,
        ),
        ({DEFAULT: "export KUBELET_EXTRA_ARGS=--resolv-conf=/a\n"}, [], EXTRA),
        ({DEFAULT: 'KUBELET_EXTRA_ARGS=--resolv-conf=""\n'}, [("", DEFAULT)], EXTRA),
        ({"/etc/sysconfig/kubelet": "KUBELET_EXTRA_ARGS=--resolv-conf=/a\n"}, [], EXTRA),
        ({DROP_IN: "[Service]\nEnvironmentFile=-/run/k.env\n"}, [], EXTRA),
        ({DROP_IN: "[Service]\nEnvironmentFile=/etc/k.env\n"}, [], ("/etc/k.env", "KUBELET_EXTRA_ARGS")),
        (command("/bin/kubelet --v=2 $KUBELET_KUBEADM_ARGS"), [], (FLAGS_ENV, "KUBELET_KUBEADM_ARGS")),
        (command("/bin/kubelet $KUBELET_EXTRA_ARGS --resolv-conf /a"), [("/a", DROP_IN)], OURS),
        ({**command("/bin/kubelet --resolv-conf=${R}/x"), DEFAULT: "R=/a"}, [("/a/x", DEFAULT)], OURS),
        (command("/bin/sh -c 'sync; exec kubelet --resolv-conf=/a $${KUBELET_EXTRA_ARGS}'"), [("/a", DROP_IN)], EXTRA),
        ({f"{UNIT}.d/10-kubeadm.conf": "[Service]\nExecStart=\nExecStart=/bin/kubelet --v=1\n"}, [], OURS),
    ],
)
def test_flags_and_their_place(read_node, kubeadm_files, files, found, place):
    snapshot = read_node({**kubeadm_files, **files})
    kubelet = snapshot["kubelet"]
    assert [(flag["value"], flag["source"]) for flag in kubelet["flags"] if flag["name"] == "resolv-conf"] == found
    assert tuple(kubelet["flag_place"].values()) == place
    assert {path for path, _ in found if path} <= set(snapshot["files"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({UNIT: "-> /dev/null", CONFIG: "{}"}, None),
        ({CONFIG: "{}"}, ("kubeadm", True, DEFAULT)),
        (
            {CONFIG: "{}", "/etc/os-release": 'ID=rocky\nID_LIKE="rhel fedora"'},
            ("kubeadm", True, "/etc/sysconfig/kubelet"),
        ),
        ({UNIT: "[Service]\nExecStart=/usr/bin/kubelet\n"}, ("kubeadm", False, DEFAULT)),
        (
            {
                "/etc/kubernetes/kubelet.env": 'KUBELET_ARGS=""',
                "/etc/kubernetes/kubelet-config.yaml": "{}",
                CONFIG: "{}",
            },
            ("kubespray", True, "/etc/kubernetes/kubelet.env"),
        ),
    ],
)
def test_without_a_whole_unit(read_node, files, expected):
    kubelet = read_node(files)["kubelet"]
    assert (kubelet and (kubelet["installer"], kubelet["configured"], kubelet["flag_place"]["path"])) == expected


def test_configuration_and_its_drop_ins(read_node, kubeadm_files):
    files = {
        DEFAULT: "KUBELET_EXTRA_ARGS=--config-dir=/d\n",
        CONFIG: "resolvConf: near.conf\nResolvConf: /miscased\nstaticPodURLHeader: {a: [SECRET]}\n",
        "/var/lib/kubelet/near.conf": "nameserver 10.0.0.1\n",
        "/d/20.conf": '{"resolvConf": "/b"}',
        "/d/10/x.conf": "resolvConf: /a\n",
        "/d/30.yaml": "resolvConf: /ignored\n",
        "/d/again": "-> /d",
        "/var/lib/dpkg/status": "Package: kubelet\nStatus: hold ok installed\nVersion: 1.31.4-1.1\n\n",
    }
    snapshot = read_node({**kubeadm_files, **files})
    assert [(each["path"], json.loads(each["text"])) for each in snapshot["kubelet"]["configs"]] == [
        (CONFIG, {"resolvConf": "near.conf", "ResolvConf": "/miscased"}),
        ("/d/10/x.conf", {"resolvConf": "/a"}),
        ("/d/20.conf", {"resolvConf": "/b"}),
    ]
    assert snapshot["kubelet"]["version"] == "1.31.4"
    assert snapshot["files"]["near.conf"]["text"] == "nameserver 10.0.0.1\n"
    assert snapshot["files"]["/a"]["error"] == "does not exist"
    assert snapshot["digests"]["/d/20.conf"] == hashlib.sha256(files["/d/20.conf"].encode()).hexdigest()


@pytest.mark.parametrize("text", ["kind: x\nclusterDNS: [10.96.0.10\nresolvConf: /a\n", "\n- a list\n"])
def test_a_broken_configuration_is_a_problem(read_node, kubeadm_files, text):
    (problem,) = read_node({**kubeadm_files, CONFIG: text})["problems"]
    assert (problem["kind"], problem["path"], problem["line"]) == ("invalid", CONFIG, 2)
