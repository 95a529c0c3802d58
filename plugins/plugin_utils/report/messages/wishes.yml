---
# Entries of noloop_drop_search, noloop_accept and noloop_repair that have no effect.
unwanted-search: "Pods inherit {domains} from {file}, though noloop_drop_search has {domains:it|them}."
unwanted-search-fix: >-
  Give the kubelet a resolvConf file without it. noloop.dns.cluster does that, unless you chose this file.
unused: "noloop_accept has {entry}, but there is no such finding."
unused-fix: "Remove the entry, or correct it."
any-finding: "any finding"
about: "{entry} about {subject}"
on-hosts: "{entry} on {hosts}"
no-safe-fix: "noloop_repair names {id}, but the plan has no safe fix for it."
blocked: "noloop_accept names {id}, but a blocked change can't be accepted."
blocked-fix: "To do without the change, accept the finding that it would fix."
expired: "noloop_accept has {entry} only until {day}, so the entry no longer counts."
expired-fix: "Remove the entry, or give it a later date."
not-a-date: "{where} holds {value!r}, which is not a date such as 2030-06-30."
