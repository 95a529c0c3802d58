---
noloop_installer: auto
noloop_manifests: []
noloop_manifests_exclude: []
noloop_charts: []
noloop_download: false
noloop_render_seconds: 60
noloop_accept: []
noloop_repair: []
noloop_drop_search: []
noloop_expect: []
noloop_unshadow: false
noloop_air_gapped: false
noloop_probe: auto
noloop_probe_pods: false
noloop_probe_image: python:3.13-alpine
noloop_probe_namespace: default
noloop_patch_owned: false
noloop_fail_on: error

# The role's result, not a setting. As a default it costs nothing until it is read, and hides no variable of yours.
noloop_result: "{{ lookup('noloop.dns.state', 'result', inventory_hostname) }}"
