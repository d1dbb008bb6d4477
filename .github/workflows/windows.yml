# Builds with Visual Studio, runs the tests on real Windows, and makes the packages.
name: Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: windows-latest
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        preset: [visual-studio, visual-studio-c-api-32]
    defaults:
      run:
        shell: bash
    env:
      PRESET: ${{ matrix.preset }}
      VCPKG_BINARY_SOURCES: clear;files,${{ github.workspace }}/.cache/vcpkg,readwrite
    steps:
      - name: Keep the line endings of the tests' samples
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: .cache/vcpkg
          key: ${{ matrix.preset }}-${{ hashFiles('installer/windows/vcpkg.json') }}-${{ github.run_id }}
          restore-keys: ${{ matrix.preset }}-
      - name: Install NSIS
        if: matrix.preset == 'visual-studio'
        run: choco install nsis --yes --no-progress
      - name: Build
        run: |
          VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT cmake --preset "$PRESET"
          cmake --build --preset "$PRESET" --parallel
      - name: Check the answers against the system's own
        if: matrix.preset == 'visual-studio'
        run: build/visual-studio/bin/fragscope-cli doctor
      - name: Test
        run: ctest --preset "$PRESET" --parallel 2
      - name: Make the packages
        run: cpack --config "build/$PRESET/CPackConfig.cmake" -C Release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.preset }}
          path: build/packages/fragscope-*
