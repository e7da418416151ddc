name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHON_VERSION: "3.12"
  LINUX_PACKAGES: >-
    xvfb xauth xdotool xclip binutils fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
    libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libwayland-client0 libwayland-cursor0
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux packages run on nothing older than the system that builds them.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
          cache: pip

      - name: Install Qt's libraries and a display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install --yes --no-install-recommends <<<"$LINUX_PACKAGES"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"
      - run: python -m pip install --editable ".[dev,package]"

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(tokinspect --version)" = "tokinspect ${GITHUB_REF_NAME#v}"
      - name: Test the source
        run: python -m pytest
      - name: Build the packages
        run: python -m installers

      - name: Install the .deb and test it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes ./dist/*.deb
          xvfb-run -a tokenizer-inspector --self-test
          xvfb-run -a -s "-screen 0 1600x1000x24" python -m pytest installers/smoke --app=/opt/tokenizer-inspector
      - name: Run the installer and test what it installed
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist\*-setup.exe).FullName -ArgumentList /S -Wait
          python -m pytest installers/smoke "--app=$env:LOCALAPPDATA\Programs\Tokenizer Inspector"
      - name: Open the .dmg and test the app in it
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          app="$RUNNER_TEMP/image/Tokenizer Inspector.app"
          codesign --verify --deep --strict "$app"
          "$app/Contents/MacOS/tokenizer-inspector" --self-test
          python -m pytest installers/smoke "--app=$app/Contents/MacOS"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/tokenizer-inspector-*
          if-no-files-found: error
          compression-level: 0

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum tokenizer-inspector-* >SHA256SUMS
      - name: Attach the packages and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber tokenizer-inspector-* SHA256SUMS
