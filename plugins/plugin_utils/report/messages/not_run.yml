---
# Why a probe was not sent. Each follows "not run:".
pod-gone: the pod ended, or is hidden from this user
denied: entering a pod's network needs root
deadline: the time for probes was used up
bad-name: the name can't be put in a query
shortage: the node had no socket or thread to spare
failed: "the node could not send it: {detail}"
