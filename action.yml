name: CrewLoop validate
description: Checks agent skills and plugins, annotates the pull request and writes a job summary.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Skills, plugins or folders to check, one per line.
    default: .
  agents:
    description: The agents that the skills must work in, separated by commas. Defaults to all.
  strict:
    description: With `true`, what the Agent Skills specification does not allow is an error.
    default: "false"
  max-warnings:
    description: Fail if there are more warnings than this.
  changed:
    description: Report only what is new since this git ref. The checkout needs the history back to it.
  config:
    description: A config file to use instead of the nearest crewloop.config.yaml.
  plugins:
    description: JavaScript modules with custom rules, one per line. Their code is run.

runs:
  using: composite
  steps:
    - name: Build CrewLoop
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ ! -f dist/.built-from ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
          npm run --silent build
        fi
    - name: Validate
      shell: bash
      # Inputs arrive as variables, so that the shell never reads one as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_AGENTS: ${{ inputs.agents }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_MAX_WARNINGS: ${{ inputs.max-warnings }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PLUGINS: ${{ inputs.plugins }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
