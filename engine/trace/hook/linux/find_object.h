#pragma once

#include <dlfcn.h>
#include <link.h>

// The hook needs glibc 2.35 to run. conda-forge's compilers build against an older one, which lacks this declaration.
#if !__GLIBC_PREREQ(2, 35)
struct dl_find_object {
    unsigned long long dlfo_flags;
    void* dlfo_map_start;
    void* dlfo_map_end;
    link_map* dlfo_link_map;
    unsigned long long unused[10];
};

extern "C" [[gnu::weak]] int _dl_find_object(void* address, dl_find_object* result) noexcept;
#endif
