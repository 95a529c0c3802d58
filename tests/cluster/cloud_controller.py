"""A stand-in for the OpenStack cloud controller: once it can resolve Keystone's name, it initialises the nodes."""

from tests.cluster.deployment import KEYSTONE, Deployment
from tests.lab.node_image import CLIENT_IMAGE

NAME = "openstack-cloud-controller-manager"
PODS = f"--selector=app={NAME}"
TAINT = "node.cloudprovider.kubernetes.io/uninitialized"
AUTH_URL = f"https://{KEYSTONE}:5000/v3"

_SCRIPT = f"""
until RES_OPTIONS='timeout:2 attempts:1' getent ahostsv4 {KEYSTONE}; do
    echo "cannot resolve Keystone"
    sleep 1
done
echo "found Keystone"
while sleep 2; do kubectl taint nodes --all {TAINT}- 2>/dev/null | grep untainted && sleep 60; done
"""


def deploy(cluster: Deployment, dns_policy: str) -> None:
    cloud_conf = f"cloud.conf=[Global]\nauth-url={AUTH_URL}\npassword=SECRET-keystone\n"
    cluster.kubectl("create", "secret", "generic", "cloud-config", f"--from-literal={cloud_conf}")
    cluster.kubectl("create", "serviceaccount", NAME)
    cluster.kubectl("create", "clusterrole", NAME, "--verb=get,list,patch", "--resource=nodes")
    cluster.kubectl(
        "create", "clusterrolebinding", NAME, f"--clusterrole={NAME}", f"--serviceaccount=kube-system:{NAME}"
    )
    container = {
        "name": NAME,
        "image": CLIENT_IMAGE,
        "command": ["sh", "-c", _SCRIPT],
        "volumeMounts": [{"name": "cloud-config", "mountPath": "/etc/config"}],
    }
    pod = {
        "hostNetwork": True,
        "dnsPolicy": dns_policy,
        "serviceAccountName": NAME,
        "nodeSelector": {"node-role.kubernetes.io/control-plane": ""},
        "tolerations": [{"key": key, "operator": "Exists"} for key in (TAINT, "node-role.kubernetes.io/control-plane")],
        "terminationGracePeriodSeconds": 1,  # with 0 it would outlive its object, and lift taints meanwhile
        "containers": [container],
        "volumes": [{"name": "cloud-config", "secret": {"secretName": "cloud-config"}}],
    }
    labels = {"app": NAME}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    cluster.apply({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": NAME}, "spec": spec})
