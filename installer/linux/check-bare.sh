#!/usr/bin/env bash
# Runs the archives in roots that hold little but a C library: the portable one on glibc 2.28 under X11 and Wayland, and
# the static collector on glibc 2.17 and on musl. It needs an X display, and saves pictures beside the archives.
# Usage: check-bare.sh PACKAGES SYSROOTS
set -euo pipefail

packages=$1
sysroots=$2
work=$(mktemp -d)
compositor=
trap '[[ -z $compositor ]] || kill "$compositor"; rm -rf "$work"' EXIT
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -E
cd "$work"

# glibc_root VERSION
glibc_root() {
    [[ -d $sysroots/$1 ]] || micromamba create --yes --quiet --prefix "$sysroots/$1" --override-channels \
        --channel conda-forge "sysroot_linux-64=$1" >&2
    sysroot=$sysroots/$1/x86_64-conda-linux-gnu/sysroot
    root=$work/glibc-$1
    mkdir -p "$root"/{lib64,opt,bin}
    cp -L "$sysroot"/lib64/{ld-linux-x86-64.so.2,lib{c,m}.so.6,lib{dl,resolv}.so.2,libpthread.so.0,lib{rt,util}.so.1} \
        "$root/lib64"
}

# in_root [NAME=VALUE...] -- COMMAND...
in_root() {
    local settings=()
    while [[ $1 != -- ]]; do
        settings+=(--setenv "${1%%=*}" "${1#*=}")
        shift
    done
    bwrap --bind "$root" / --proc /proc --dev /dev --tmpfs /tmp --bind /tmp/.X11-unix /tmp/.X11-unix \
        --bind "$work" /work --chdir /work --unshare-pid --clearenv --setenv PATH /opt/bin:/bin --setenv HOME /work \
        --setenv LANG C.UTF-8 "${settings[@]}" "$@"
}

# shows_a_window NAME SETTING...: a tab's name must be readable in the picture, so there is a font.
shows_a_window() {
    in_root "${@:2}" -- fragscope shown.fragscope --screenshot "$1.png"
    tesseract "$1.png" - 2>/dev/null | grep -q Findings
    cp "$1.png" "$packages/portable-$1.png"
}

echo "== The portable archive on glibc 2.28"
glibc_root 2.28
tar -xf "$packages"/fragscope-[0-9]*-linux-x86_64.tar.gz -C "$root/opt" --strip-components=1
# Outside that root, it must find this system's OpenGL driver.
"$root/opt/bin/fragscope" $$ --screenshot outside.png | grep OpenGL
in_root -- fragscope-cli doctor | grep '^Every answer agrees'
in_root -- fragscope-cli trace --heap -o shown.fragscope -- fragscope-demo heap-pinned --every 1ms --exit >/dev/null
cp "${XAUTHORITY:-$HOME/.Xauthority}" authority
shows_a_window x11 "DISPLAY=$DISPLAY" XAUTHORITY=/work/authority

mkdir -m 700 sockets
XDG_RUNTIME_DIR=$work/sockets weston --backend=headless-backend.so --socket=wayland --width=1500 --height=900 \
    --log=weston.log &
compositor=$!
until [[ -S sockets/wayland ]]; do
    kill -0 "$compositor"
    sleep 0.1
done
shows_a_window wayland XDG_RUNTIME_DIR=/work/sockets WAYLAND_DISPLAY=wayland

# The roots have no dd, which the static collector's doctor traces. Like dd, this program allocates a block of the size
# in its last argument. With fewer than two it fills its heap, and with one it then has that heap read.
cat >dd.c <<'TEXT'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
void* volatile kept;
int main(int argc, char** argv) {
    if (argc > 2) {
        return !(kept = malloc(atol(argv[argc - 1] + strlen("bs="))));
    }
    for (int i = 0; i < 40000; ++i) {
        memset(kept = malloc(1024), 1, 1024);
    }
    char pid[16];
    sprintf(pid, "%d", getpid());
    if (argc > 1 && fork() == 0) {
        execlp("fragscope-cli", "fragscope-cli", "heap", pid, "--json", NULL);
    }
    return argc > 1 && wait(NULL) < 0;
}
TEXT

# collects ALLOCATOR
collects() {
    tar -xf "$packages"/fragscope-cli-*-x86_64.tar.gz -C "$root/opt" --strip-components=1
    in_root -- fragscope-cli doctor | grep '^Every answer agrees'
    in_root -- dd read-me | grep -m1 -E "\"name\": ?\"$1\"" >/dev/null
    in_root -- fragscope-cli trace --heap -o "$1.fragscope" -- dd
    in_root -- fragscope-cli heap "$1.fragscope" | grep -E '40,000 +main'
}

echo "== The static collector on glibc 2.17"
glibc_root 2.17
gcc -g --sysroot="$sysroot" -B"$sysroot/usr/lib64" dd.c -o "$root/bin/dd"
collects glibc

echo "== The static collector on musl"
root=$work/musl
mkdir -p "$root"/{lib,opt,bin}
cp -L /lib/ld-musl-x86_64.so.1 "$root/lib"
musl-gcc -g dd.c -o "$root/bin/dd"
collects musl

echo "The archives work in bare roots."
