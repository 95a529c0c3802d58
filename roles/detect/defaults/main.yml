---
noloop_output_dir: noloop-output
noloop_exclude: []
