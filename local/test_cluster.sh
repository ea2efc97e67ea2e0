#!/usr/bin/env bash
# Starts or stops a one-node Slurm on loopback, for trying slurm.py. It needs Debian's slurmctld, slurmd and slurm-client.
# It has no authentication, so any local user can run jobs as you: use it only on a machine of your own.
# Usage: local/test_cluster.sh start|stop DIR
#  e.g.: local/test_cluster.sh start /tmp/slurm && export SLURM_CONF=/tmp/slurm/slurm.conf
# shellcheck disable=SC2034  # parse_options.sh reads `arguments`.
set -euo pipefail
port=16817  # of the controller; the node takes the next
arguments=2
. "$(dirname "$(realpath "$0")")/../utils/parse_options.sh"
mkdir -p "$2"
dir=$(realpath "$2")
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
if [ -e "$SLURM_CONF" ] && ! grep -qx ClusterName=siann "$SLURM_CONF"; then
  die "$SLURM_CONF belongs to another cluster; name a new folder"
fi

stop() {
  local file pid
  [ -f "$SLURM_CONF" ] || die "no cluster was started in $dir"
  scancel --user "$(id -un)" 2>/dev/null || true
  for file in "$dir"/slurm{ctld,d}.pid; do
    pid=$(cat "$file" 2>/dev/null) || continue
    kill "$pid" 2>/dev/null || true
    for _ in $(seq 50); do [ -f "$file" ] && sleep 0.1; done || true
  done
}

start() {
  local host
  host=$(hostname -s)
  # The daemons listen on the address of the machine's name, whatever the configuration says.
  [[ $(getent ahostsv4 "$host") == 127.* ]] || die "the name $host must resolve to a loopback address; add it to /etc/hosts"
  mkdir -p "$dir"/{state,spool}
  cat >"$SLURM_CONF" <<CONF
ClusterName=siann
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(getconf _NPROCESSORS_ONLN) RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
  slurmctld -c
  slurmd
  for _ in $(seq 100); do
    if [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then return; fi
    sleep 0.2
  done
  stop
  die "Slurm did not start; see $dir/slurmctld.log and slurmd.log"
}

case $1 in
  start | stop) "$1" ;;
  *) die "say start or stop, not '$1'" ;;
esac
