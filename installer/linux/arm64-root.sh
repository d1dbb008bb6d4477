#!/usr/bin/env bash
# Unpacks Debian's cross compiler for arm64, and the arm64 builds of these packages, into FOLDER. Nothing is installed:
# the compiler's package cannot stand beside the one for 32-bit programs.
# Usage: arm64-root.sh FOLDER PACKAGE...
set -euo pipefail

folder=$1
shift
if [[ $(cat "$folder/unpacked" 2>/dev/null) == "$*" ]]; then
    exit
fi
rm -rf "$folder"
mkdir -p "$folder"/apt/{lists,archives}/partial
cd "$folder/apt"

# Through private lists, so that the system's own stay as they are.
apt=(apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD"
    -o Dir::Cache::Archives="$PWD/archives" -o APT::Sandbox::User="$(id -un)" -o APT::Architecture=arm64
    -o "APT::Architectures=arm64,amd64")
"${apt[@]}" update || true
"${apt[@]}" install --download-only --no-install-recommends libstdc++-12-dev "$@"
(cd archives && "${apt[@]}" download {cpp,gcc,g++}-12-aarch64-linux-gnu:amd64 \
    {libgcc-12-dev,libgcc-s1,libstdc++-12-dev,libstdc++6,libc6,libc6-dev,linux-libc-dev}-arm64-cross)
for package in archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
done
cd "$folder"
rm -r apt
echo "$*" >unpacked
