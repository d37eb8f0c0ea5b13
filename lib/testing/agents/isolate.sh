#!/usr/bin/env bash
# Usage: isolate.sh FOLDER... -- COMMAND...
# Runs as the first process of fresh namespaces. It hides the real home and /tmp, where
# agents keep settings and sockets, all but the FOLDERs, and then runs COMMAND.
set -euo pipefail

ip link set lo up

declare -A kept
while [[ $1 != -- ]]; do
  exec {handle}<"$1"
  kept[$1]=$handle
  shift
done
shift

for folder in /tmp "$HOME"; do
  mkdir -p "$folder"
  mount -t tmpfs tmpfs "$folder"
done
for folder in "${!kept[@]}"; do
  handle=${kept[$folder]}
  mkdir -p "$folder"
  mount --no-canonicalize --rbind "/proc/self/fd/$handle" "$folder"
  exec {handle}<&-
done

cd "$PWD"
# No `exec`: bash stays to collect orphans, and whatever still runs dies with it.
"$@"
