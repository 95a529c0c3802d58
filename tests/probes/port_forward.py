"""A double for `kubectl port-forward`, whose real one needs a container runtime. POD_NETWORKS has each pod's."""

import contextlib
import ctypes
import json
import os
import socket
import sys
import threading


def relay(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(4096):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


name, port = sys.argv[-2].removeprefix("pod/"), int(sys.argv[-1].removeprefix(":"))
entrance = socket.create_server(("127.0.0.1", 0))
with open(json.loads(os.environ["POD_NETWORKS"])[name], "rb") as network:
    assert ctypes.CDLL(None).setns(network.fileno(), 0) == 0
print(f"Forwarding from 127.0.0.1:{entrance.getsockname()[1]} -> {port}", flush=True)
while True:
    near, far = entrance.accept()[0], socket.create_connection(("127.0.0.1", port))  # a refusal ends kubectl too
    for ends in ((near, far), (far, near)):
        threading.Thread(target=relay, args=ends, daemon=True).start()
