---
- id: noloop-audit
  name: Check cluster DNS
  description: Fails a commit whose manifests bring a DNS loop, deadlock or other error.
  language: python
  entry: noloop audit
  args: [.]
  files: \.(ya?ml|json)$
  pass_filenames: false
