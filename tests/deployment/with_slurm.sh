#!/usr/bin/env bash
# Run a command beside a one-node Slurm that has two pretend GPUs. It needs root.
# Private mount, network and process namespaces keep it from any real cluster and its config, and
# end its daemons with the command.
set -euo pipefail

if [ -z "${IN_NAMESPACES:-}" ]; then
    if ! command -v slurmctld slurmd munged ip | wc -l | grep -qx 4; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            iproute2 munge slurm-client slurmctld slurmd
    fi
    IN_NAMESPACES=1 exec unshare --mount --net --pid --fork --kill-child --mount-proc "$0" "$@"
fi

ip link set lo up
ip address add 127.0.0.2/8 dev lo # or Slurm cannot resolve localhost
# The jobstep plugin drops SLURM_CONF, so the config has to be in the default folder.
unset SLURM_CONF
dir=/etc/slurm
mount -t tmpfs -o mode=755 tmpfs "$dir"
mkdir "$dir/state" "$dir/spool"
mknod "$dir/gpu0" c 1 3
mknod "$dir/gpu1" c 1 5
echo "NodeName=n1 Name=gpu File=$dir/gpu[0-1]" >"$dir/gres.conf"
cat >"$dir/slurm.conf" <<EOF
ClusterName=private
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MpiDefault=none
MailProg=/bin/true
MinJobAge=3600
DefMemPerCPU=500
ReturnToService=2
GresTypes=gpu
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:2
PartitionName=main Nodes=n1 Default=YES State=UP
EOF

mungekey --create --keyfile "$dir/munge.key"
munged --key-file "$dir/munge.key" --socket "$dir/munge.sock" --pid-file "$dir/munge.pid" \
    --log-file "$dir/munge.log" --seed-file "$dir/munge.seed"
slurmctld
slurmd -N n1
for _ in $(seq 60); do
    if sinfo --noheader --format %T | grep -qx idle; then
        PRIVATE_SLURM=1 "$@"
        exit
    fi
    sleep 1
done
tail "$dir"/*.log >&2
exit 1
