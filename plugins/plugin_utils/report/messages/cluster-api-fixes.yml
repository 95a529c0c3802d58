---
no-upstream: The objects name no upstream that the pool's pods can use.
no-upstream-fix: Name the site's resolvers in upstream_dns_servers, and the plan puts them in the objects.
fixed-subnet: >-
  The machines need other name servers than {subnet}, and this version of Cluster API's OpenStack provider refuses a
  change to that field.
fixed-subnet-fix: Upgrade the provider to 0.12.6 or later, and run again. The plan then patches the field.
