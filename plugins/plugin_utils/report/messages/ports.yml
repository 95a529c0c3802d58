---
# The ports that a DNS server on the host's network must bind.
everywhere: "port {port} on every address"
at: "port {port} on {address}"
program: "{program} ({source})"
needs: "{server:^} needs {needed} ({line})"
taken: "{needs}, but {holder} has {held}. It can't start there."
may-be-taken: "{needs}, and {holder} declares {held}. Where both run and bind it, the second can't start."
cannot-bind: "It can't start: {holder} has {held}."
dnsmasq-fix: >-
  Give dnsmasq bind-interfaces, and a listen-address for each address that it must serve. Then restart it. Without
  bind-interfaces it binds every address, whatever listen-address says.
unbound-fix: "Give unbound an interface for each address that it must serve, without interface-automatic. Then restart it."
holder-fix: "Make {holder} listen only on the addresses that it must serve, or stop it."
bind-fix: "Give each block of the Corefile a bind that leaves out {address}."
plugin-fix: "Give {plugin} a free port in the Corefile, and in any probe that asks it. Or move the other program."
variable-fix: "Set {variable} to a free port, or move the other program."
