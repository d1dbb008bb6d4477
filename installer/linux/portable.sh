#!/usr/bin/env bash
# Makes the archive that runs on any x86-64 Linux with glibc 2.28: a conda build, with the libraries that it loads.
# Usage: portable.sh CONDA-PREFIX CONDA-BUILD STATIC-BUILD PACKAGES
set -euo pipefail

conda=$1
name=fragscope-$("$2/bin/fragscope-cli" --version | cut -d' ' -f2)-linux-x86_64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/$name
runtime=$tree/lib/fragscope/runtime
licences=$tree/share/doc/fragscope/licences

"$conda/bin/cmake" --install "$2" --prefix "$tree" --strip >/dev/null
# conda-forge has no 32-bit compiler. The hook needs nothing from the system that built it.
cp -r "$3/lib/fragscope/32" "$tree/lib/fragscope"

mkdir -p "$runtime/qt6/plugins" "$licences" "$tree/share/fragscope/fonts"
(cd "$conda/lib/qt6/plugins" && cp -r --parents platforms/libq{xcb,wayland,offscreen}.so xcbglintegrations \
    platforminputcontexts platformthemes wayland-decoration-client wayland-shell-integration/libxdg-shell.so \
    wayland-graphics-integration-client/libqt-plugin-wayland-egl.so "$runtime/qt6/plugins")
printf '[Paths]\nPlugins = ../lib/fragscope/runtime/qt6/plugins\n' >"$tree/bin/qt.conf"

programs=("$tree"/bin/fragscope{,-cli,-demo})
mapfile -t loaders < <(find "$tree" -name '*.so' -not -path '*/32/*')
LD_LIBRARY_PATH=$conda/lib ldd "${programs[@]}" "${loaders[@]}" | awk '$2 == "=>" {print $3}' |
    grep "^$conda/" | xargs -n1 basename | sort -u >"$work/libraries"
while read -r library; do
    cp -L "$conda/lib/$library" "$runtime"
    record=$(grep -l "\"lib/$library\"" "$conda"/conda-meta/*.json | head -1)
    unpacked=$(sed -n 's/ *"extracted_package_dir": "\(.*\)",/\1/p' "$record")
    package=$licences/$(basename "$record" .json)
    mkdir -p "$package"
    sed -n 's/ *"license": "\(.*\)",/\1/p' "$record" >"$package/name.txt"
    [[ ! -d $unpacked/info/licenses ]] || cp -rT "$unpacked/info/licenses" "$package"
done <"$work/libraries"

# conda wrote its prefix into the libraries, as the place of the font and keyboard settings. The system's are wanted.
# shellcheck disable=SC2016 # Perl expands these
PREFIX=$conda perl -0777 -i -pe 's{\Q$ENV{PREFIX}\E[^\0]*}{
    my $path = $&;
    my $size = length $path;
    $path =~ s{\Q$ENV{PREFIX}\E(?=/(etc|var)\b)}{}g;
    $path =~ s{\Q$ENV{PREFIX}\E}{/usr}g;
    $path =~ s{/xkeyboard-config-\d+}{/X11/xkb};
    pack "a$size", $path }ge' "$runtime"/*.so*

# An RPATH, unlike a RUNPATH, also serves the libraries' own needs.
# shellcheck disable=SC2016 # the loader expands it
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/fragscope/runtime:$ORIGIN/../lib/fragscope' "${programs[@]}"
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN/fragscope/runtime' "$tree"/lib/libfragscope.so.*.*.*
patchelf --remove-rpath "$tree"/lib/fragscope/{64/,}*.so
strip --strip-unneeded "$runtime"/lib{stdc++,gcc_s}.so.*

cp /usr/share/fonts/opentype/inter/Inter-{Regular,Medium,SemiBold,Bold}.otf \
    /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-{Regular,Bold}.ttf "$tree/share/fragscope/fonts"
for package in fonts-inter fonts-jetbrains-mono; do
    cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"
done

mkdir -p "$4"
tar --create --gzip --owner=0 --group=0 --file "$4/$name.tar.gz" --directory "$work" "$name"
