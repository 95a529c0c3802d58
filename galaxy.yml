---
namespace: noloop
name: dns
version: 0.3.0
readme: README.md
authors:
  - The noloop.dns maintainers
description: Finds and repairs the DNS loops and deadlocks that keep a Kubernetes cluster from starting
license:
  - GPL-3.0-or-later
tags: [infrastructure, networking, kubernetes, dns, coredns, kubespray]
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/.*_cache"
  - "*/.ansible"
  - "*noloop-output"
  - Makefile
  - build
  - changelogs/.plugin-cache.yaml
  - changelogs/fragments
  - molecule
  - pyproject.toml
  - requirements-dev.txt
  - tests
