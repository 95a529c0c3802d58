#!/bin/sh
# A test double for systemctl and the one unit that it knows. Its state is in /run/double:
#   state, invocation   as systemd would show them
#   resolv_conf         the file that the "kubelet" was given when it last started
#   log                 each command but `show`, with the time
#   breaks_on           if the kubelet is given the file named here, it fails
#   hangs               while this exists, a restart does not return
cd /run/double || exit 1
if [ "$1" = show ]; then
    read -r state <state
    read -r invocation <invocation
    printf 'ActiveState=%s\nSubState=running\nInvocationID=%s\n' "$state" "$invocation"
    exit
fi
echo "$1 $(date +%s.%N)" >>log
[ "$1" = restart ] || exit 0

file=$(grep -hso 'resolv-conf=[^ "]*' /etc/default/kubelet /etc/systemd/system/kubelet.service.d/*.conf | sed '$!d; s/.*=//')
[ "$file" ] || file=$(sed -n 's/^resolvConf: *"*\([^"]*\)"*$/\1/p' /var/lib/kubelet/config.yaml)
put() { echo "$2" >"$1.new" && mv "$1.new" "$1"; }
put resolv_conf "$file"
if grep -sqxF "$file" breaks_on; then put state failed; else put state active; fi
put invocation $(($(cat invocation) + 1))
while [ -e hangs ]; do sleep 0.1; done
