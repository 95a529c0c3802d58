---
- name: Write files
  noloop.dns.apply_step:
    step: write

- name: Verify the files
  noloop.dns.apply_step:
    step: ask_after
  run_once: true
