# What one resolver library does, and the others don't.
searches-and-stops: "Its search list turns the name into {name}. After {reply}, {library} asks for no other."
asks-both: "It asks for {type} as well. {library} drops the other answer after {reply} to that."
other-type: "It asks for {type} as well, and the name has only such an address."
no-route: "It asks for {type} as well. The name has only such an address, which pods can't reach, and {library} stops."
asks-all: "{library} asks {servers} at once, and takes the first reply."
any-question: "{library} takes the reply though it is for another name."
not-searched: "The name has `ndots` dots, so {library} uses no search list."
long-search: "{library} ignores a `search` line of more than {most} characters."
not-outside: "No outside server is assumed to know {name}."

answer: an answer
nxdomain: NXDOMAIN
empty: NOERROR without a record
alias: a CNAME without an address
servfail: SERVFAIL
refused: REFUSED
silence: a timeout

musl: "musl (as in Alpine images)"
summary: "A program that uses {library} can't resolve {name} from {client}. {habit} {end}"
searches-and-stops-fix: >-
  Have that name answered with NXDOMAIN, or give the program a full name with a final dot, which is not searched for.
asks-both-fix: "For a name that has no address of one type, reply NOERROR with no record."
rcode-fix: "Write `rcode NOERROR` at {where}. That says that the name exists, and has no {type} record."
no-route-fix: "Give the program a full name with a final dot, which is not searched for."
asks-all-fix: "Give the pod only servers that know the same names. CoreDNS can forward a zone to the others."
not-searched-fix: "Give the program the Service's full name, or raise `ndots` in the pod's dnsConfig."
long-search-fix: "Shorten the search list, in the pod's dnsConfig or with noloop_drop_search."
