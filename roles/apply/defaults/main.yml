---
noloop_restart_api_server: false
noloop_batch_size: 5
noloop_timeout: 180
noloop_settle_seconds: 5
noloop_reconnect_seconds: 120
noloop_lock_seconds: 900
noloop_verify: true
noloop_verify_name: ""
noloop_keep_edits: false
noloop_undo: all
