#!/usr/bin/env bash
# Runs a command beside a one-node SLURM on loopback, and stops the daemons after it.
# It needs root and Debian's slurm-wlm and munge.
#   slurm/local_cluster.sh .venv/bin/pytest tests/test_cluster.py -k slurm
set -euo pipefail

# The daemons bind to the host name's address, so they get a name of their own.
if [ "$(hostname)" != localhost ]; then
    exec unshare --uts sh -c 'hostname localhost && exec "$@"' sh "$0" "$@"
fi

state=$(mktemp -d)
chmod 755 "$state"
trap 'scancel --me || true; kill $(jobs -p); wait; rm -rf "$state"' EXIT
export SLURM_CONF=$state/slurm.conf SEMDOM_LOCAL_SLURM=1
cat > "$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
# A requeued job waits until its credential has expired.
AuthInfo=socket=$state/munge.socket,cred_expire=5
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=local Nodes=localhost Default=YES
CONF

(umask 077 && head -c 128 /dev/urandom > "$state/munge.key")
munged --foreground --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" 2> "$state/munged.log" &
sleep 1
slurmctld -D 2> "$state/slurmctld.log" &
slurmd -D 2> "$state/slurmd.log" &

for _ in $(seq 30); do
    if [ "$(sinfo --noheader --format=%T 2> /dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$state"/*.log >&2
exit 1
