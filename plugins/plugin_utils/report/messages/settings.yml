# The operator's settings for a whole run, and reviewed plans.
conflict: "{where} holds for the whole run, but {hosts} {hosts:has|have} one value for it, and {others} another."
conflict-fix: "Set it in one place only, such as the group all."
after-the-plan: "{where} was set or changed after the plan was made, so the plan ignores it."
after-the-plan-fix: "Set it before the role noloop.dns.plan runs, or run that role again."
empty-context: "{where} is empty, so it does not say which cluster is meant."
empty-context-fix: "Name a context. Unset it to use the kubeconfig's current one."
empty-part: "An entry of {where} has an empty {key}, so it does not say which findings it means."
empty-part-fix: "Give {key} a value, or leave the key out."
unknown-variable: "{name} is not a variable of noloop.dns, and has no effect."
unknown-variable-fix: "See docs/variables.md for the names. If the variable is your own, give it another prefix."
nothing-read: "No Kubernetes object was read from {where}, and no node or cluster is given, so nothing was checked."
nothing-read-fix: >-
  Give rendered manifests in noloop_manifests, and check that noloop_manifests_exclude doesn't match them all.
edited-review: "{where} names {path}, whose plan has been edited since noloop.dns wrote it."
edited-review-fix: >-
  A plan is applied whole, so editing the file changes nothing in it. To do without a step, accept its finding in
  noloop_accept or name its host in noloop_exclude. Then audit again, and review the new report.
plan-changed: "The plan is {id}, but {approved} was approved. {details: }"
plan-changed-fix: >-
  Review the new plan in this run's report, and give its plan.id in noloop_approved. Or take back what has changed
  since the review, and run again.
short-id: "That id is incomplete: it has {digits} digits, and not {wanted}."
other-cluster: "It was reviewed for the cluster {reviewed}, and this is {present}."
whole-plan: "Only its id is known, so this is the whole plan: {steps:; }."
nothing-to-do: nothing to do
new-steps: "New: {steps:; }."
changed-steps: "With other content: {steps:; }."
dropped-steps: "No longer planned: {steps:; }."
step-on-hosts: "{what} on {hosts}"
more-steps: "and {count} more"
cluster: "Cluster: {name}."
context: "context {name}"
server: "API server {url}"
control-plane: "control plane {hosts:3}"
nodes: "{hosts:node|nodes} {hosts:3}"
manifests: "the manifests in {paths:3}"
