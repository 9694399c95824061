name: sayagain
slug: sayagain
version: 0.1.0
description: Offline voice commands for Assist, which asks again when it is unsure
arch: [aarch64, amd64]
init: true
homeassistant_api: true
map:
  - type: homeassistant_config
    read_only: true
options:
  language: en
schema:
  language: match(^[a-z]{2}(-[A-Z]{2})?$)
