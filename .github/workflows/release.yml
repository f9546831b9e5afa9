# Builds the release archives when a version is tagged, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # On Debian 12, ./dev installs what the build needs, and the program asks for no C library newer than that one's.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: ./dev dist
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/dist/*.tar.gz
          if-no-files-found: error

  windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # With no Vulkan SDK, shaderc is built from source, and its paths come near Windows's limit of 260 characters.
      CARGO_TARGET_DIR: C:/t
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/dist
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/dist/*.zip
          if-no-files-found: error

  draft:
    needs: [linux, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: archives
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" archives/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
