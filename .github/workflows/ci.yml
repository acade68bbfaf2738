name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # A newer clippy has new warnings, and each fails the build. It is pinned here, and not in a
  # rust-toolchain file, so that a checkout builds with whichever Rust its user has.
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        script: [run, full]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          # The API is compared with the latest release.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.script }}
      # The hosts and the tools.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/whither-*
          key: tools-${{ matrix.script }}-${{ hashFiles('.ci/*', 'packaging/tools.sh', 'tests/hosts/install.sh') }}
      # The hosts run in a network namespace of their own.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/${{ matrix.script }}

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: Swatinem/rust-cache@v2
      - name: Test with the system's own Bash 3.2 and zsh
        run: |
          PATH=/bin:$PATH
          bash --version | grep 'version 3\.2'
          cargo test --locked

  windows:
    runs-on: windows-2025
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --lib --test integration

  build:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: packaging/publish check
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: packaging/build all
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist
          overwrite: true

  # All are linked on Linux, so each is run on its own system before it is published.
  try:
    needs: build
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: |
          pip install --no-index --find-links dist whither-cli
          whither analyze 'cd dist && ls' | grep 'ends in .*dist'
          whither install claude
          whither doctor
      - if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .ci/binary "$(command -v whither)"

  # Each step skips what is already published, so the job can be run again after a failure.
  publish:
    needs: [linux, macos, windows, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      # Each registry trusts this workflow, so no token is stored.
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: target/dist
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: packaging/publish npm
      - run: mkdir target/wheels && cp target/dist/*.whl target/wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/wheels
          skip-existing: true
      - id: crates
        uses: rust-lang/crates-io-auth-action@v1
      - run: packaging/publish crate
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
      # Last, so that a release is announced only when every package can be installed.
      - run: packaging/publish github
        env:
          GH_TOKEN: ${{ github.token }}
