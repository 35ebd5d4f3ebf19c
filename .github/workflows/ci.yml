name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # `.ci/install` needs Debian 12.
      image: rust:bookworm
      # Without an init, the processes that the tests kill would stay as zombies.
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          # `cargo install --git` cannot fetch from a shallow clone.
          fetch-depth: 0
      - name: Trust the checkout, which belongs to the runner's user
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: cargo xtask ci
