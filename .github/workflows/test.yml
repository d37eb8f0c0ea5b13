name: Test

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      # The oldest Node that the package supports, on Debian, whose Chromium the browser tests use.
      image: node:20-bookworm
      # The real agents run in a network namespace, which Docker's default profiles forbid creating.
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The checkout belongs to the runner's user, and the container runs as root.
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          paths: skills
          max-warnings: 0
