#!/usr/bin/env bash
# Shows that the .deb, the tarballs and "cmake --install" from a fresh clone each work away from the checkout.
# It installs the .deb for real and removes it again, so it needs root or sudo.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
packages=$root/build/packages
work=$(mktemp -d)
as_root=()
((EUID == 0)) || as_root=(sudo)
if dpkg --status fragscope >/dev/null 2>&1; then
    echo "fragscope is installed here, and this check would remove it." >&2
    exit 1
fi
trap '"${as_root[@]}" dpkg --purge fragscope >/dev/null 2>&1; rm -rf "$work"' EXIT
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -E
cd "$work"

# maps_a_process DEMO CLI [WINDOW]
maps_a_process() {
    coproc demo { exec "$1" split-by-module 600; }
    local pid=$! step
    read -r <&"${demo[0]}"
    for step in 1 2 3; do
        echo "$step" >&"${demo[1]}"
        read -r <&"${demo[0]}"
    done
    "$2" modules "$pid" | grep libfragscope-demo-plugin32.so | grep -v "$root"
    if (($# > 2)); then
        xvfb-run --auto-servernum "$3" "$pid" --screenshot window.png | grep OpenGL
    fi
    kill "$pid"
    wait "$pid" || true
    "$2" trace -o trace.fragscope -- "$1" failed-request --every 1ms --exit 2>&1 | grep 'mapped by .*tryReservePageAt'
}

# What Tab offers for the last of these words.
completions() {
    # shellcheck source=/dev/null
    source /usr/share/bash-completion/completions/fragscope-cli
    COMP_WORDS=("$@")
    COMP_CWORD=$(($# - 1))
    _fragscope "$1" "${*: -1}" "${*: -2:1}" || true
    echo "${COMPREPLY[*]}"
}

echo "== The .deb"
"${as_root[@]}" apt-get install -qq --no-install-recommends "$packages"/fragscope_*.deb >/dev/null
maps_a_process fragscope-demo32 fragscope-cli fragscope
desktop-file-validate /usr/share/applications/fragscope.desktop
grep -q 'application/x-fragscope:\*.fragscope' /usr/share/mime/globs2
[[ $(completions fragscope-cli su) == summary ]]
[[ $(completions fragscope-cli summary --detail l) == layout ]]
[[ $(completions fragscope-cli diff --o) == --only ]]

echo "== The static command line"
tar -xf "$packages"/fragscope-cli-*-x86_64.tar.gz --strip-components=1
[[ $(ldd bin/fragscope-cli 2>&1 || true) == *"not a dynamic executable"* ]]
maps_a_process fragscope-demo32 bin/fragscope-cli

echo "== The arm64 collector, on a saved trace"
mkdir arm64
tar -xf "$packages"/fragscope-cli-*-aarch64.tar.gz -C arm64 --strip-components=1
cmp <(qemu-aarch64 arm64/bin/fragscope-cli events trace.fragscope) <(fragscope-cli events trace.fragscope)

echo "== The 32-bit C API"
mkdir narrow
tar -xf "$packages"/fragscope-c-api-*-linux-32-bit.tar.gz -C narrow --strip-components=1
gcc -m32 narrow/share/doc/fragscope/example/example.c -Inarrow/include -Lnarrow/lib -lfragscope -o narrow/example
LD_LIBRARY_PATH=narrow/lib narrow/example | grep 'paged in'
"${as_root[@]}" dpkg --purge fragscope >/dev/null
[[ ! -e /usr/bin/fragscope ]]

echo "== cmake --install from a fresh clone"
git clone --quiet "$root" clone
(cd clone && cmake --preset release -DFRAGSCOPE_TESTS=OFF "-DFRAGSCOPE_WERROR=${CI:-OFF}" &&
    cmake --build --preset release && cmake --install build/release --prefix "$work/installed") >/dev/null
rm -rf clone
maps_a_process installed/bin/fragscope-demo32 installed/bin/fragscope-cli installed/bin/fragscope

echo "The Linux packages work."
