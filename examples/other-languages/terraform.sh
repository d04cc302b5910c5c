#!/bin/sh
# A CI job for a Terraform configuration and an estate.json. The provider speaks only HTTPS, so it is given the server's certificate.
set -eu
export FIREBREAK_API_KEY="api_$(openssl rand -hex 8)" FIREBREAK_API_SECRET="$(openssl rand -hex 32)"
export ILLUMIO_API_KEY_USERNAME="$FIREBREAK_API_KEY" ILLUMIO_API_KEY_SECRET="$FIREBREAK_API_SECRET"
export ILLUMIO_PCE_HOST=https://127.0.0.1:8443 ILLUMIO_PCE_ORG_ID=1 ILLUMIO_CA_FILE="$PWD/.firebreak/certificate.pem"

firebreak serve --test-controls --database memory --client-compat --estate estate.json >firebreak.log &
server=$!
trap 'kill $server' EXIT
until grep -qs "is listening" firebreak.log; do kill -0 $server; sleep 1; done

terraform apply -auto-approve
terraform plan -detailed-exitcode # Fails if reading back shows a difference.

# Provision, and ask the hosts themselves.
call() { curl -fsS --cacert "$ILLUMIO_CA_FILE" -u "$FIREBREAK_API_KEY:$FIREBREAK_API_SECRET" -d "$2" "$ILLUMIO_PCE_HOST$1"; }
call /api/v2/orgs/1/sec_policy '{"update_description": "CI"}'
call /test/fleet/sync '{}'
call /test/fleet/connect '{"from": "web-1", "to": "db-1", "service": "tcp/5432"}' | grep '"connected":true'
