---
noloop_verify_name: ""
noloop_timeout: 180
noloop_settle_seconds: 5
noloop_reconnect_seconds: 120
noloop_lock_seconds: 900
