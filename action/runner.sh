#!/usr/bin/env bash
# How the scripts talk to the runner.

# Usage: annotate warning|error WORDS...
annotate() {
  local message=${*:2}
  message=${message//%/%25}
  message=${message//$'\r'/%0D}
  echo "::$1 title=kg::${message//$'\n'/%0A}" >&2
}

fail() {
  annotate error "$@"
  exit 2
}

# Prints a field of the event that started the workflow, or nothing.
event() {
  jq -j "$1 // empty" "$GITHUB_EVENT_PATH"
}
