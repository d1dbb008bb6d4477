#!/usr/bin/env bash
# Unpacks packages of another Debian release into FOLDER/root, unless that exists. Nothing is installed.
# Usage: unpack-debian.sh FOLDER RELEASE PACKAGE...
set -euo pipefail

[[ ! -d $1/root ]] || exit 0
mkdir -p "$1/lists/partial"
cd "$1"
# Through a private list of sources, so that the system's own stay as they are. Only the system's keys are trusted.
# shellcheck disable=SC2016 # apt expands this
apt-get indextargets --format 'deb [arch=amd64] $(REPO_URI) '"$2 main" 'Label: Debian' 'Component: main' |
    sort -u >sources.list
apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/nonexistent
    -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD"
    -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download "${@:3}"
for package in *.deb; do
    dpkg-deb --extract "$package" root
done
