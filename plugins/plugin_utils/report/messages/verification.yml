---
accepted: its finding is accepted
left: its fix is yours or the installer's to apply
not-looked-up: "{name} was not looked up, as {why}"
not-sent: no query could be sent ({why})
looked-up: "{name}, asked from {host}: {reply}"
failed: "verification failed: {why}"
unresolved: A name in noloop_expect does not resolve.
unresolved-and-kept: >-
  A name in noloop_expect does not resolve. The change was kept, since the name is not known to have resolved before it.

unhealthy: Cluster DNS is not healthy.
not-asked: Cluster DNS could not be asked.
not-in-place: The fix is not in place.
answers-but-not-in-place: Cluster DNS answers, but the fix is not in place.
tunnelled: >-
  each DNS pod resolves {names}, asked through a port-forward. The way from pods to them, and the names in noloop_expect,
  were not checked: noloop.dns.verify with noloop_probe_pods or an inventory does that
