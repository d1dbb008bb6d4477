find_package(LibArchive REQUIRED)

fragscope_layer(source USES os model memory symbols heap analysis import scan store SOURCES
    choice.cpp dump_heap.cpp family.cpp file_source.cpp source.cpp source_memory.cpp trace_names.cpp unpacking.cpp)
target_link_libraries(fragscope_source PRIVATE LibArchive::LibArchive)
# A static libarchive does not name what it needs, unless it is vcpkg's.
if(MINGW)
    target_compile_definitions(fragscope_source PRIVATE LIBARCHIVE_STATIC)
    set(codecs z lzma zstd lz4)
    target_link_libraries(LibArchive::LibArchive INTERFACE bcrypt)
elseif(FRAGSCOPE_STATIC)
    set(codecs z lzma zstd lz4 bz2 nettle)
endif()
foreach(codec IN LISTS codecs)
    find_library(${codec}_library ${codec} REQUIRED)
    target_link_libraries(LibArchive::LibArchive INTERFACE ${${codec}_library})
endforeach()
