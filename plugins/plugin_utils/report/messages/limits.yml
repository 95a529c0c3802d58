---
# Entries of a resolv.conf that the kubelet drops, and search domains that capture other names.
left-out: "The kubelet keeps {most} servers, so {file} leaves out {dropped}."
left-out-fix: "Name at most {most} in {variable}, or accept the finding."
servers: "The kubelet keeps the first {most} servers in {file}, and drops {dropped}."
servers-fix: "Put the servers that matter first, or name fewer."
search: >-
  A pod gets at most {most} search domains and {length} characters, the cluster's three included. From {file}, the
  kubelet drops {dropped}.
search-fix: "Name fewer search domains."
byte-order-mark: "{file} starts with a byte order mark, so the kubelet and the host ignore its line `{text}`."
byte-order-mark-fix: "Save it without the mark."
domain-line: "The kubelet ignores the line `domain {domain}` in {file}, so pods don't search that domain."
domain-line-fix: "Use a `search` line instead."
last-search: "Only the last `search` line in {file} counts, so pods don't search {lost}."
last-search-fix: "Put all domains on one line."
captures: "The search domain {domain} in {file} can capture outside names: pods try it first, and {why}."
captures-fix: "Take it off the node's search list, or give pods a file without it."
public-suffix: "anybody can register names under it"
answered-by-plugin: "the {plugin} on {where} answers every name under it"
