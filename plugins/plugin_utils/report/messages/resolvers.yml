in-hosts-file: It lists the name. The resolver is assumed to serve this file, as it does by default.
has-zone: "It has servers for {zone}."
recurses: It resolves the name from the root servers.
no-server: It has no server for the name.
follows-alias: "It looks up {name} itself."
own-record: "It answers for {zone} itself, and has a record for the name."
own-data-not-read: "It answers for {zone} itself, from data that is not read."
no-record: "It keeps {zone} to itself, and has no such record."
refuses: "It keeps {zone} to itself, and refuses the query."
drops: "It keeps {zone} to itself, and drops the query."
every-name: every name
probed: seen by a probe
