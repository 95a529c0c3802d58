"""A live read without one of the rights that an audit can spare. The API server is a mock on loopback."""

from dataclasses import replace

import pytest

from plugins.module_utils.kube import reading
from plugins.plugin_utils.model.inputs import LiveInput
from tests.cases import product
from tests.cases.test_records import CORE, SLICES, binding, coredns, corefile, role, service, thing
from tests.cases.workloads import inputs, told
from tests.unit.module_utils.kube import test_reading

api = test_reading.api
RBAC = "/apis/rbac.authorization.k8s.io/v1"
SLICES_PATH = "/apis/discovery.k8s.io/v1/endpointslices"
LOOPING = corefile().replace("/etc/resolv.conf", "127.0.0.1 198.51.100.53")


def served(text):
    selector = {"k8s-app": "kube-dns"}
    dns = {"clusterIP": "10.96.0.10", "selector": selector, "ports": [{"port": 53, "protocol": "UDP"}]}
    ready = {"addressType": "IPv4", "endpoints": [{"addresses": ["10.244.0.5"]}]}
    return {
        test_reading.SERVICES: [thing("v1", "Service", "kube-dns", "kube-system", spec=dns), service()],
        test_reading.MAPS: [thing("v1", "ConfigMap", "coredns", "kube-system", data={"Corefile": text})],
        "/apis/apps/v1/deployments": [coredns()],
        SLICES_PATH: [thing("v1", "EndpointSlice", "db-x", labels={"kubernetes.io/service-name": "db"}, **ready)],
        f"{RBAC}/clusterrolebindings": [binding()],
        f"{RBAC}/clusterroles": [role(CORE, SLICES)],
    }


@pytest.mark.parametrize("denied", ["", SLICES_PATH, f"{RBAC}/clusterrolebindings", f"{RBAC}/clusterroles"])
def test_the_audit_is_incomplete_and_a_repair_goes_on(tmp_path, monkeypatch, api, denied):
    def audit(text):
        monkeypatch.setattr(test_reading, "ITEMS", served(text))
        api.faults[denied] = [(403, '{"kind": "Status"}', "")] * 9
        live = LiveInput.of(reading.read(api.kubeconfig))
        assert live.whole
        return product.audit(replace(inputs(tmp_path, [], noloop_expect=["db.shop"]), live=live))

    run = audit(corefile())
    assert run.passed and run.report["verdict"] == ("incomplete" if denied else "clean"), run.log
    assert denied.rpartition("/")[2] in told(run, "not-inspected")[1]
    run = audit(LOOPING)
    assert run.codes() == ["forward-loop"] and not run.report["refused"], run.log
    assert run.corefiles and "127.0.0.1" not in "".join(run.corefiles.values())
