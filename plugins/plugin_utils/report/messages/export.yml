---
# The comments in the inventory that is exported for Kubespray.
usage: |-
  Written by noloop.dns: Kubespray's own variables, set so that cluster DNS can start.
  Give this folder to every Kubespray run, after your own inventory:

    ansible-playbook -i YOUR_INVENTORY -i THIS_FOLDER --become cluster.yml

  or copy its group_vars/ and host_vars/ into your inventory's folder.

  A list or mapping here holds your own items too, and replaces yours. After you change one
  of yours, or add a node, export again from your inventory alone.
node-file: |-
  NOT ENOUGH BY ITSELF: the kubelet of {hosts:, } needs a file that no Kubespray variable can create.
  Write it before the first Kubespray run, and again after reset.yml, which removes it:

    ansible -i YOUR_INVENTORY -i THIS_FOLDER {pattern} --become -m file -a 'path=/etc/kubernetes state=directory'
    ansible -i YOUR_INVENTORY -i THIS_FOLDER {pattern} --become -m copy -a '{arguments}'
clash: |-
  Ansible reads one file or one folder for each host and group, and you have the files below.
  A second -i works as it is. To copy instead, first turn each NAME.yml into NAME/main.yml,
  and export again: until then Ansible would read your file and pass over the exported one.

    {files:, }
withheld: |-
  NOT ENOUGH BY ITSELF: your own items in the variables below may be secret, as they come from a vault
  or from outside the inventory's files. They are not copied here, so neither is the variable.
  Add the items of {prefix}NAME to your own NAME:

    {variables:, }
of-host: "{name} of {host}"
