# What builds and tests fragscope without the system's packages. ./dev makes this environment where it cannot use apt.
name: fragscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The oldest glibc that the programs are to run on.
  - sysroot_linux-64=2.28
  - gxx_linux-64>=12
  - cmake>=3.25
  - ninja
  - ccache
  - pkg-config

  - asio>=1.22
  - cli11>=2.1
  - cpp-expected>=1.0
  - elfutils>=0.188
  - fmt>=9.1
  # The other build links to a GPL library.
  - libarchive=3.*=lgpl*
  - libgl-devel
  - liblzma-devel
  - libsqlite>=3.40
  - nlohmann_json>=3.11
  - pugixml>=1.13
  - qt6-main>=6.10
  - tsl_robin_map>=1.2
  - utfcpp>=3.2
  - zlib
  - zstd

  - gdb
  - procps-ng
  - gmock>=1.12
  - gtest>=1.12
  - rapidcheck
