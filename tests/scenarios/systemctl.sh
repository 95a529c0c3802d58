#!/bin/sh
# A test double for systemctl on light hosts. It runs the stand-in kubelet as kubeadm's unit would.
pid_file=/run/kubelet.pid
case $1 in
    show)
        printf 'ActiveState=active\nSubState=running\nInvocationID=%s\n' "$(cat $pid_file)"
        ;;
    restart)
        [ ! -e $pid_file ] || kill "$(cat $pid_file)"
        . /var/lib/kubelet/kubeadm-flags.env
        eval "$(sed 's/=\([^"].*\)/="\1"/' /etc/default/kubelet)"
        setsid kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
            --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml \
            $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS </dev/null >/dev/null 2>&1 &
        echo $! >$pid_file
        ;;
esac
