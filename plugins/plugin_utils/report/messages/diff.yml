title: Changes to cluster DNS
reroutes: Names that go elsewhere
new-findings: New findings
gone-findings: Findings that are gone
new: NEW
more: "and {count} more, in diff.json"
summary: "{routes} {routes:route changes|routes change}. {new} {new:finding is|findings are} new, and {gone} {gone:is|are} gone."
same: No name changes its route, and the findings are the same.
base: base
head: changed state
not-understood: "The {side} can't be compared. {reasons: }"
no-head: "{where} is not set, so there is nothing to compare."
no-head-fix: Give the changed manifests in noloop_manifests, and those to compare them with in noloop_base.
no-base: "{where} is not set, and no live cluster was read, so there is nothing to compare the manifests with."
no-base-fix: Give the manifests before the change in noloop_base, or the cluster in noloop_kubeconfig.
