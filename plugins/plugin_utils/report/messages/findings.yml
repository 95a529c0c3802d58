# What merging adds to a finding.
example: "{summary} For example, on {host}:"
on-hosts: "On {hosts}: {summary}"
more-variants: "There {count:is|are} {count} more like it."
also-affects: "It also affects {aspects:20}."
likewise: "Likewise, {who} {does}."
more-hops: "There {count:is|are} {count} more such {count:hop|hops}."
link: "{who:^} {does}."
