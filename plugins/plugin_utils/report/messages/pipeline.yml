---
# Findings and notes on the run as a whole.
no-node: "No node was read, so the nodes' own files and resolvers are not checked."
no-node-fix: "To check them too, give an inventory with -i."
unfinished: "The run that began at this time did not finish."
unfinished-fix: "See its output, and run again."
