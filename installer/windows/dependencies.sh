#!/usr/bin/env bash
# Cross-builds what the Windows version links to, all from Debian's packages, into PREFIX. Each part is built once.
# Usage: dependencies.sh PREFIX PART...    where a part is libraries, xml, network, tables, archives, tests or qt
# With FRAGSCOPE_MINGW=i686, the part "libraries" is built for 32-bit Windows.
set -euo pipefail

toolchain=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/mingw.cmake
prefix=$1
shift
processor=${FRAGSCOPE_MINGW:-x86_64}
work=$prefix/work
licences=$prefix/licences

# Through a private list of deb-src entries, so that the system's own stay as they are.
apt_sources() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/nonexistent \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_sources() {
    if [[ ! -e $work/sources.list ]]; then
        mkdir -p "$work/lists/partial"
        # shellcheck disable=SC2016 # apt expands these
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
            sort -u >"$work/sources.list"
        apt_sources update
    fi
}

# Unpacks a source package's upstream tarball into $work/NAME.
fetch() {
    list_sources
    mkdir -p "$work/$1"
    (cd "$work" && apt_sources source --download-only --tar-only "$1")
    tar -xf "$work/$1"_*.orig.tar.?z -C "$work/$1" --strip-components=1
}

# Like fetch, with the patches of Debian's latest point release, for a library that reads other people's files.
fetch_patched() {
    list_sources
    (cd "$work" && apt_sources source --download-only "$1/bookworm" && dpkg-source --no-check --extract "$1"_*.dsc "$1")
}

# cross_build SOURCE [CMAKE-OPTION...]
cross_build() {
    local source=$1 build
    shift
    build=$work/build-$(basename "$source")
    cmake -S "$source" -B "$build" -G Ninja --toolchain "$toolchain" --log-level=WARNING -Wno-dev \
        -DFRAGSCOPE_MINGW="$processor" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_PREFIX_PATH="$prefix" "$@"
    cmake --build "$build" --parallel "$(nproc)"
    cmake --install "$build" >/dev/null
}

build_libraries() {
    # The header-only ones are the same for every system.
    (cd /usr && cp -rL --parents include/{CLI,nlohmann,tl,utf8cpp} \
        share/cmake/{CLI11,nlohmann_json,tl-expected} "$prefix")

    fetch fmtlib
    cross_build "$work/fmtlib" -DFMT_TEST=OFF -DFMT_DOC=OFF

    fetch sqlite3
    (cd "$work/sqlite3" && ./configure --disable-tcl && make sqlite3.c) >/dev/null
    "$processor-w64-mingw32-gcc-posix" -O2 -w -DSQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_OMIT_LOAD_EXTENSION \
        -c "$work/sqlite3/sqlite3.c" -o "$work/sqlite3.o"
    "$processor-w64-mingw32-ar" rcs "$prefix/lib/libsqlite3.a" "$work/sqlite3.o"
    cp "$work/sqlite3/sqlite3.h" "$prefix/include"

    local package
    for package in libcli11-dev libexpected-dev libfmt-dev libsqlite3-dev libutfcpp-dev nlohmann-json3-dev \
        gcc-mingw-w64-base mingw-w64-common; do
        cp "/usr/share/doc/$package/copyright" "$licences/${package%-dev}.txt"
    done
}

build_xml() {
    fetch pugixml
    cross_build "$work/pugixml"
    cp /usr/share/doc/libpugixml-dev/copyright "$licences/libpugixml.txt"
}

build_network() {
    (cd /usr && cp -rL --parents include/asio{,.hpp} "$prefix")
    cp /usr/share/doc/libasio-dev/copyright "$licences/libasio.txt"
}

build_tables() {
    (cd /usr && cp -rL --parents include/tsl share/cmake/tsl-robin-map "$prefix")
    cp /usr/share/doc/robin-map-dev/copyright "$licences/robin-map.txt"
}

# compile_library NAME FOLDER ARGUMENT...
compile_library() {
    (cd "$2" && x86_64-w64-mingw32-gcc-posix -O2 -w -c "${@:3}" && x86_64-w64-mingw32-ar rcs "$prefix/lib/lib$1.a" ./*.o)
}

build_archives() {
    local source
    for source in lz4 libzstd xz-utils libarchive; do
        fetch_patched "$source"
        cp "$work/$source/debian/copyright" "$licences/$source.txt"
    done
    mkdir -p "$prefix/include"
    cp /usr/x86_64-w64-mingw32/lib/libz.a "$prefix/lib"
    cp /usr/x86_64-w64-mingw32/include/{zlib,zconf}.h "$prefix/include"
    compile_library lz4 "$work/lz4/lib" lz4.c lz4hc.c
    compile_library zstd "$work/libzstd/lib" -DZSTD_DISABLE_ASM "$work"/libzstd/lib/{common,decompress}/*.c
    cp "$work"/{lz4/lib/lz4{,hc}.h,libzstd/lib/zstd{,_errors}.h} "$prefix/include"
    cross_build "$work/xz-utils" -DBUILD_TESTING=OFF
    # It asks whether zlib uses WINAPI by running a program. The emulator "false" answers no.
    cross_build "$work/libarchive" -DBUILD_SHARED_LIBS=OFF -DCMAKE_CROSSCOMPILING_EMULATOR=false \
        -DCMAKE_C_FLAGS=-DLZMA_API_STATIC -DZLIB_LIBRARY="$prefix/lib/libz.a" \
        -DENABLE_{TEST,TAR,CPIO,CAT,WERROR,ICONV,OPENSSL,LIBXML2,EXPAT,BZip2,LIBB2,PCREPOSIX,ACL,XATTR}=OFF
    mv "$prefix"/lib/libarchive{_static,}.a
    rm -f "$prefix"/{lib/libarchive.dll.a,bin/{libarchive.dll,xz.exe,xzdec.exe}}
    cp /usr/share/doc/libz-mingw-w64-dev/copyright "$licences/zlib.txt"
}

build_tests() {
    cross_build /usr/src/googletest -DCMAKE_CXX_FLAGS_RELEASE=-O1
}

build_qt() {
    echo "Building Qt for Windows. This happens once, and takes up to 40 minutes on two cores." >&2
    fetch qt6-base
    # Debian removes wintab.h, without which tablet support fails near the end of the build. MinGW's zlib is a DLL.
    cross_build "$work/qt6-base" -DQT_BUILD_EXAMPLES=OFF -DQT_BUILD_TESTS=OFF \
        -DQT_HOST_PATH=/usr -DQT_HOST_PATH_CMAKE_DIR=/usr/lib/x86_64-linux-gnu/cmake \
        -DFEATURE_{tabletevent,system_zlib,zstd,sql,network,dbus,printsupport,vulkan,xml,testlib,concurrent}=OFF
    cp /usr/share/doc/qt6-base-dev/copyright "$licences/qt6-base.txt"
    cp /usr/share/common-licenses/{LGPL-3,GPL-3} "$licences"
}

mkdir -p "$prefix/lib" "$licences"
# Two checkouts may share the prefix.
exec 9>"$prefix/lock"
flock 9
for part in "$@"; do
    if [[ ! -e $prefix/$part.done ]]; then
        rm -rf "$work"
        "build_$part" >&2
        rm -rf "$work"
        touch "$prefix/$part.done"
    fi
done
