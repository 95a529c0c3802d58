"""Run before `kubeadm init`, the collection makes the first start a clean one."""

import pytest
import yaml

from tests.cluster import cloud_controller
from tests.cluster.deployment import Deployment


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [("resolved", "nm", "resolv-conf-unusable"), ("nm-dnsmasq", "resolvconf-unbound", "forward-loop")],
)
def test_the_first_start_is_clean(first, second, fault):
    with Deployment.in_new_lab(external_cloud=True) as cluster:
        cluster.add_nodes(cp=first, worker=second)
        configuration = cluster.lab.dir / "kubeadm.yaml"
        configuration.write_text(cluster.init_configuration())
        cluster.variables = {
            "noloop_installer": "kubeadm",
            "noloop_manifests": [str(configuration)],
            "cloud_provider": "external",
            "external_cloud_provider": "openstack",
            "external_openstack_auth_url": cloud_controller.AUTH_URL,
        }
        assert fault in [error["code"] for error in cluster.audit()]
        cluster.play("cluster")
        overlay = yaml.safe_load((cluster.ansible.output_dir / "occm-values.yaml").read_text())

        cluster.install()
        cloud_controller.deploy(cluster, overlay["dnsPolicy"])
        cluster.assert_pods_resolve()

        assert [pod["status"]["containerStatuses"][0]["restartCount"] for pod in cluster.dns_pods()] == [0, 0]
        assert "resolv.conf" not in cluster.event_messages()
        assert "cannot resolve" not in cluster.kubectl("logs", "--tail=-1", cloud_controller.PODS)

        cluster.cold_start()
        cluster.assert_pods_resolve()
        cluster.upgrade()
        cluster.recreate_dns_pods()
        cluster.assert_pods_resolve()
