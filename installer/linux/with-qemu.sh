#!/usr/bin/env bash
# Runs a command so that the arm64 programs which it starts run under qemu-user. The rule for that lives in a namespace
# of its own, which takes Linux 6.7, and the machine's own rules stay as they are.
# Usage: with-qemu.sh ARM64-ROOT COMMAND...
set -euo pipefail

export QEMU_LD_PREFIX=$1
shift
# An ELF file whose machine, at offset 18, is 183.
rule=":arm64:M:18:\\xb7\\x00::$(command -v qemu-aarch64):"
# shellcheck disable=SC2016 # the inner shell expands these
exec unshare --user --map-root-user --mount bash -ec \
    'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc; echo "$0" >/proc/sys/fs/binfmt_misc/register; exec "$@"' \
    "$rule" "$@"
