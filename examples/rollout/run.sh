#!/usr/bin/env bash
# From a spreadsheet and a flow log to enforced hosts, by commands alone. It needs root, nftables and iproute2.
set -euo pipefail
# shellcheck source=lab.sh
source "$(dirname "$0")/lab.sh"

say "At first, every host reaches every port."
expect open shop-test-1 shop-db-1 5432
expect open proxy-1 shop-db-1 5432
expect open shop-db-1 shop-web-1 8080
expect open shop-web-1 shop-web-2 22

say "Import the hosts and their traffic."
run firebreak import workloads servers.csv
run firebreak import flows flows.csv

say "Pair the shop's three hosts. They block nothing yet."
for host in shop-web-1 shop-web-2 shop-db-1; do
  line=$(run firebreak pairing-key --for $host)
  on $host sh -c "$line"
  on $host firebreak-agent run --check-seconds 1 --report-seconds 1 >"$lab/$host.log" 2>&1 &
done

say "Write rules for the traffic, and make them active. SSH is a risky port, so its rule waits for a review."
run firebreak suggest --apply
run firebreak provision -m "Rules from traffic"

say "The guard refuses to shut the operators out. The log has no times, so we ask for no hours of observation."
refused firebreak enforce app=shop,env=prod --mode full --min-hours 0

say "Add the rule for SSH, and enforce on trial."
run firebreak suggest --apply --include review
run firebreak provision -m "SSH from the jump host"
run firebreak enforce app=shop,env=prod --mode full --min-hours 0 --revert-after 10m --wait 60

say "Real traffic passes, and nothing else does."
expect open proxy-1 shop-web-1 8080
expect open shop-web-2 shop-db-1 5432
expect open jump-1 shop-db-1 22
expect blocked shop-test-1 shop-db-1 5432
expect blocked proxy-1 shop-db-1 5432
expect blocked shop-db-1 shop-web-1 8080
expect blocked shop-web-1 shop-web-2 22

say "Keep it."
run firebreak enforce --confirm
run firebreak report
