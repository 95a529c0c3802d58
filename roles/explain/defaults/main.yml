---
noloop_from: pod
