---
# Nodes that are known only from objects.
advice: "{fix} This run knows the node only from the API, so it leaves that change to you."
pools: "{installer}'s pools are not checked, as the nodes are another installer's: {pools}."
pools-fix: "Audit those objects on their own, with no inventory and no noloop_installer."
