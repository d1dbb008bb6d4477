#!/usr/bin/env bash
# Runs a MinGW g++ command with clang and lld in its place, and the same libraries. GCC 12 cannot write a PDB.
# Usage: as-clang.sh CLANG G++ ARGUMENT...
set -euo pipefail

clang=$1
target=$("$2" -dumpmachine)
libraries=$(dirname "$("$2" -print-libgcc-file-name)")
shift 2
if [[ " $* " == *" -c "* ]]; then
    exec "$clang" --target="$target" -nostdinc++ -isystem"$libraries"/include/c++{,/"$target",/backward} "$@"
fi
# Debian strips the symbols by which lld ties a template's unwind data to its code, and lld would drop that data. So
# link a copy of the library in which the data is unconditional.
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
"$target-objcopy" --set-section-flags={.pdata,.eh_frame}'$*=contents,alloc,load,readonly,data' \
    {"$libraries","$copy"}/libstdc++.a
"$clang" --target="$target" -fuse-ld=lld -L"$copy" -L"$libraries" -pthread "$@"
