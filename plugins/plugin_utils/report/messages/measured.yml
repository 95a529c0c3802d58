---
measured: "The verdict was measured: {queries} real queries, with pods on {nodes} of {all} {all:node|nodes} among the senders."
no-pod: "The verdict on pods is only predicted: {why:; }. {queries} real {queries:query was|queries were} sent from elsewhere."
predicted: "The verdict is only predicted, with no real query: {why:; }."

predicted-fails: >-
  {name} is predicted to fail at {server}, but works from {nodes}. The fault may show only once pods restart, or
  something that was not read makes up for it.
predicted-unknown: No prediction was possible for {name} at {server}. It works from {nodes}.
not-run: "Probes were not run on {hosts}: {why}."
