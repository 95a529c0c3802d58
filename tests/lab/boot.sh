# shellcheck shell=sh
# The first process of a new host, in fresh namespaces: it builds the host's root and moves into it.
# Usage: boot.sh NAME ROOTFS LAB_DIR PROGRAMS [SHARED_FOLDER...]. The caller appends what to do next.
[ $$ = 1 ] || { echo "boot.sh is started by tests/lab/hosts.py" >&2; exit 1; }
name=$1 rootfs=$2 lab=$3 programs=$4
shift 4
echo "$name" >/proc/sys/kernel/hostname # of the host's own UTS namespace

mkdir -p "$lab/hosts/$name"
cd "$lab/hosts/$name"
mkdir -p upper work root
mount -t overlay overlay -o "lowerdir=$rootfs,upperdir=upper,workdir=work" root

mount -t tmpfs -o mode=755 dev root/dev
mount -t tmpfs -o mode=755 run root/run
mkdir -p root/dev/pts root/dev/shm root/run/sshd root/root/.ssh "root$programs"
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/stdin /dev/stdout /dev/stderr root/dev/
mount -t devpts -o newinstance,ptmxmode=666 devpts root/dev/pts
ln -s pts/ptmx root/dev/ptmx

# The kernel is the machine's: of its settings, a host may change only those of its own network.
mount -t sysfs -o ro sysfs root/sys
mount -t proc proc root/proc
mount --bind -o ro root/proc/sys root/proc/sys
mount --bind root/proc/sys/net root/proc/sys/net
mount -o remount,bind,rw root/proc/sys/net
[ ! -e root/proc/sysrq-trigger ] || mount --bind -o ro root/proc/sysrq-trigger root/proc/sysrq-trigger

mount --bind -o ro "$programs" "root$programs"
for share; do
    mkdir -p "root$share"
    mount --bind "$share" "root$share"
done

if [ ! -s root/etc/hostname ]; then
    echo "$name" >root/etc/hostname
    printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$name" >root/etc/hosts
    printf 'UsePAM no\nHostKey /etc/ssh/lab_key\nMaxStartups 100\n' >root/etc/ssh/sshd_config.d/lab.conf
    cp -p "$lab/keys/host" root/etc/ssh/lab_key
    cp "$lab/keys/client.pub" root/root/.ssh/authorized_keys
fi

# Move into the root, tell the owner, and wait until it has connected the host.
enter_root() {
    cd root
    pivot_root . mnt
    PATH=/usr/sbin:/usr/bin
    hash -r
    umount -l /mnt
    echo
    read -r _
}

become() {
    exec setpriv --bounding-set -sys_time,-sys_module,-sys_rawio,-sys_boot env -i container=lab "$@" </dev/null >&2
}
