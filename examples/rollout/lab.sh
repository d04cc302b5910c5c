# Builds the network for run.sh: a server, and one network namespace for each row of servers.csv.
# shellcheck shell=bash

# The script starts again with a network, mounts and processes of its own. So it cannot touch this machine's firewall,
# and all that it starts ends with it.
if [ $$ != 1 ]; then
  lab=$(mktemp -d)
  trap 'rm -rf "$lab"' EXIT
  lab=$lab unshare --net --mount --pid --mount-proc --kill-child bash "$0"
  exit
fi
: "${lab:?must not be process 1}"
trap "exit 130" INT TERM
cd "$(dirname "$0")" || exit

# Where the package is not installed, the commands come from this clone.
for pair in firebreak:cli firebreak-agent:agent; do
  command -v "${pair%:*}" >/dev/null && continue
  printf '#!/bin/sh\nexec node --conditions firebreak-source --import tsx ../../packages/%s/src/main.ts "$@"\n' \
    "${pair#*:}" >"$lab/${pair%:*}"
  chmod +x "$lab/${pair%:*}"
done
PATH=$PATH:$lab

say() { printf '\n# %s\n' "$*"; }

fail() {
  echo "$*" >&2
  tail -n 20 "$lab"/*.log >&2
  exit 1
}

run() {
  local word words=
  for word; do [[ $word = *" "* ]] && words+=" \"$word\"" || words+=" $word"; done
  printf '\n$%s\n' "$words" >&2
  "$@"
}

refused() {
  run "$@" && fail "The guard did not refuse it"
  [ $? = 2 ]
}

# on HOST COMMAND... runs a command with the host's network, its name and its own /var/lib.
on() {
  # shellcheck disable=SC2016
  ip netns exec "$1" unshare --uts sh -c 'hostname "$0" && mount --bind "$lab/$0" /var/lib && exec "$@"' "$@"
}

# expect open|blocked FROM TO PORT tries a real TCP connection. One that is blocked meets silence.
expect() {
  local seconds=20 found=open
  [ "$1" = open ] || seconds=1
  on "$2" timeout $seconds bash -c ": </dev/tcp/${address[$3]}/$4" || found=$([ $? = 124 ] && echo blocked || echo closed)
  echo "  $2 -> $3 on tcp/$4: $found"
  [ "$found" = "$1" ] || fail "It should be $1"
}

# started LOG waits for the process that was started last to say that it listens.
started() {
  until grep -qs listening "$1"; do
    kill -0 $! || fail "It did not start"
    sleep 0.1
  done
}

mount -t tmpfs lab /run
ip link set lo up
ip link add lan type bridge
ip address add 10.20.0.1/16 dev lan
ip link set lan up

declare -A address
while IFS=, read -r host ip _; do
  address[$host]=$ip
  mkdir "$lab/$host"
  ip netns add "$host"
  ip link add "$host" master lan up type veth peer name eth0 netns "$host"
  ip -n "$host" -batch - <<<"link set lo up
address add $ip/16 dev eth0
link set eth0 up"
  on "$host" node -e '
    const listen = (port) => events.once(net.createServer((socket) => socket.destroy()).listen(port), "listening")
    Promise.all([22, 5432, 8080].map(listen)).then(() => console.log("listening"))' >"$lab/$host.ports" &
  started "$lab/$host.ports"
done < <(tail -n +2 servers.csv)

unset "${!FIREBREAK_@}"
FIREBREAK_API_SECRET=$(node -p 'crypto.randomUUID()')
export FIREBREAK_API_KEY=api_1 FIREBREAK_API_SECRET FIREBREAK_DATA_DIR=$lab/data FIREBREAK_URL=https://127.0.0.1:8443
firebreak serve --host 0.0.0.0 --public-url https://10.20.0.1:8443 >"$lab/server.log" 2>&1 &
started "$lab/server.log"
