"""Runs on a light host, in the place of Ansible. Each line of JSON is null to read the node, or orders for probes."""

import json
import sys

from module_utils.node import probing
from module_utils.node.collect import collect
from module_utils.node.root import Root

for line in sys.stdin:
    orders = json.loads(line)
    print(json.dumps(collect(Root(), []) if orders is None else probing.run(orders)), flush=True)
