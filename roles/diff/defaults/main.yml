---
noloop_base: []
