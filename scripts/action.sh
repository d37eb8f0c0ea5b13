#!/usr/bin/env bash
# Turns the inputs of action.yml into one `crewloop validate` command.
set -euo pipefail

args=(validate --format=github)

# Adds one argument for each line of $2 that is not blank, with $1 in front of it.
add() {
  while read -r line; do
    line=${line%$'\r'}
    if [ -n "$line" ]; then args+=("$1$line"); fi
  done <<< "$2"
}

case $INPUT_STRICT in
  true) args+=(--strict) ;;
  false | "") ;;
  *) echo "::error::The input strict must be true or false." && exit 2 ;;
esac
add --agent= "${INPUT_AGENTS//[, ]/$'\n'}"
add --max-warnings= "$INPUT_MAX_WARNINGS"
add --changed= "$INPUT_CHANGED"
add --config= "$INPUT_CONFIG"
add --plugin= "$INPUT_PLUGINS"
args+=(--)
add "" "$INPUT_PATHS"

exec node "$GITHUB_ACTION_PATH/dist/cli/main.cjs" "${args[@]}"
