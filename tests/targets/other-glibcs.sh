#!/usr/bin/env bash
# Builds one of the targets for other versions of glibc, into PROGRAMS. The old ones are conda-forge's sysroots, and the
# new ones are Debian's packages. They are unpacked in FOLDER, and nothing is installed.
# Usage: other-glibcs.sh FOLDER TARGET PROGRAMS
set -euo pipefail

source=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/$2.cpp
mkdir -p "$1" "$3"
programs=$(realpath "$3")
cd "$1"
folder=$PWD
flags=(-x c++ -O2 -g1 -fno-builtin -fno-exceptions -fno-optimize-sibling-calls -w -pthread)

# build NAME ROOT LOADER [FLAGS...]: one program that runs with the root's libraries, and for a heap one that has them
# linked in.
build() {
    local name=$1 root=$2 loader=$3 libraries
    shift 3
    libraries=$(dirname "$loader")
    local command=(gcc "${flags[@]}" --sysroot="$root" "$@" "$source" -ldl)
    "${command[@]}" -o "$programs/$name" -Wl,--dynamic-linker="$loader",--disable-new-dtags,-rpath="$libraries"
    [[ $source == *heap_shapes* ]] || return 0
    # GCC 12's unwinder wants this function, which glibc has from 2.35 on. The program never unwinds.
    local stub=-Wl,--defsym=_dl_find_object=abort
    "${command[@]}" -o "$programs/$name-static" -static 2>/dev/null ||
        "${command[@]}" -o "$programs/$name-static" -static "$stub"
}

for version in 2.17 2.28 2.34 2.39; do
    [[ -d $version ]] || micromamba create --yes --quiet --prefix "$folder/$version" --override-channels \
        --channel conda-forge "sysroot_linux-64=$version" >&2
    root=$folder/$version/x86_64-conda-linux-gnu/sysroot
    build "glibc-$version" "$root" "$root/lib64/ld-linux-x86-64.so.2" -B"$root/usr/lib64"
done

for release in trixie sid; do
    "${source%/*}/unpack-debian.sh" "$release" "$release" libc6 libc6-i386
    root=$folder/$release/root
    # A program that was linked with our own glibc runs with any later one.
    for width in "64 lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "32 lib32/ld-linux.so.2"; do
        loader=$root/usr/${width#* }
        gcc "${flags[@]}" "-m${width% *}" "$source" \
            -o "$programs/$release-${width% *}" \
            -Wl,--dynamic-linker="$loader",--disable-new-dtags,-rpath="$(dirname "$loader")"
    done
done
