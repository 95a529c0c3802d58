---
noloop_installer: auto
noloop_manifests: []
noloop_accept: []
noloop_unshadow: false
noloop_air_gapped: false
noloop_probe: false
noloop_patch_owned: false
