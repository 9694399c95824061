#!/bin/sh
# Serves Wyoming to the Supervisor's own network. No port is published, and nobody has the token.
set -eu
language=$(python -c 'import json, sys; print(json.load(open(sys.argv[1]))["language"])' "${OPTIONS:-/data/options.json}")
own="${CONFIG:-/homeassistant}/custom_sentences/$language"
if ls "$own"/*.y*ml >/dev/null 2>&1; then set -- "$own" "$@"; fi
SAYAGAIN_TOKEN=$(python -c 'import secrets; print(secrets.token_hex())')
export SAYAGAIN_TOKEN SAYAGAIN_HOME_ASSISTANT_TOKEN="$SUPERVISOR_TOKEN"
exec sayagain serve --stock "$language" --host 0.0.0.0 --allow 172.30.32.0/23 --wyoming-port 10300 \
    --home-assistant http://supervisor/core/websocket "$@"
