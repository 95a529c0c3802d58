import pytest

from plugins.module_utils.node.collect import collect
from plugins.module_utils.node.root import Root

BASE = {"/etc/hostname": "n1\n", "/etc/hosts": "127.0.0.1 localhost\n192.0.2.11 n1\n"}


@pytest.fixture
def make_root(tmp_path):
    """Add files to a node's root: path -> text, bytes, or "-> target" for a link."""

    def make(files):
        for path, content in files.items():
            target = tmp_path / "root" / path.lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            if isinstance(content, str) and content.startswith("-> "):
                target.symlink_to(content[3:])
            else:
                target.write_bytes(content.encode() if isinstance(content, str) else content)
        return Root(str(tmp_path / "root"))

    return make


@pytest.fixture
def read_node(make_root):
    return lambda files: collect(make_root({**BASE, **files}), [])


@pytest.fixture
def read_resolver(read_node):
    """The node's one resolver, with `routes` as "zone address:port" and `listens` as "address:port"."""

    def read(files):
        snapshot = read_node(files)
        assert snapshot["problems"] == []
        (resolver,) = snapshot["resolvers"]
        routes = [f"{u['zone']} {u['address']}:{u['port']}{' tls' * u['tls']}" for u in resolver["upstreams"]]
        listens = [f"{each['address']}:{each['port']}" for each in resolver["listeners"]]
        return {**resolver, "routes": routes, "listens": listens}

    return read


@pytest.fixture
def kubeadm_files():
    return {
        "/usr/lib/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet\n",
        "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": (
            "[Service]\n"
            'Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"\n'
            "EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env\n"
            "EnvironmentFile=-/etc/default/kubelet\n"
            "ExecStart=\n"
            "ExecStart=/usr/bin/kubelet $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS\n"
        ),
        "/var/lib/kubelet/kubeadm-flags.env": 'KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.11"\n',
        "/var/lib/kubelet/config.yaml": "kind: KubeletConfiguration\n",
    }
