---
# Resolver files under /run whose writer won't start at boot.
link: "{path}, a link to {target},"
gone: "{file} will be missing after a reboot: {daemon} writes it, and its service is {state}."
no-pod: "{gone} It is the kubelet's resolvConf file, so no pod can start then."
no-name: "{gone} The node then resolves no name."
enable-fix: "Unmask and enable {daemon}, or replace the link with a file."
either-fix: "{fix} Or unmask and enable {daemon}."
