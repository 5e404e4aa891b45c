#!/usr/bin/env bash
# Runs a command beside a one-machine Slurm cluster, which ends with it: with_slurm.sh COMMAND...
# Needs root, and Debian's slurm-wlm, munge and iproute2. The cluster has a network of its own with only loopback.
set -euo pipefail
if [ -z "${WITH_SLURM_INSIDE:-}" ]; then
    # Removed from out here, since the daemons write to it for as long as they live.
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    # With its own process ids, nothing outlives the command.
    WITH_SLURM_INSIDE=$home setpriv --pdeathsig KILL \
        unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
    exit
fi
export PATH=$PATH:/usr/sbin:/sbin
hostname localhost
ip link set lo up
# Slurm's name look-ups fail unless there is an address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

home=$WITH_SLURM_INSIDE
chmod 755 "$home"
mkdir "$home/state" "$home/spool"
(umask 077 && head -c 1024 /dev/urandom >"$home/munge.key")
export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=main Nodes=localhost Default=YES State=UP
EOF

munged --force --key-file "$home/munge.key" --socket "$home/munge.socket" --pid-file "$home/munged.pid" \
    --log-file "$home/munged.log" --seed-file "$home/munged.seed"
slurmctld -D -c >"$home/slurmctld.log" 2>&1 &
slurmd -D -N localhost >"$home/slurmd.log" 2>&1 &
for _ in $(seq 120); do
    if [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 0.5
done
echo "Slurm did not start:" >&2
tail "$home"/*.log >&2
exit 3
