fragscope_layer(capi SHARED USES os model analysis scan store report SOURCES
    call.cpp fragscope.cpp own_heap.cpp own_operators.cpp own_system_${fragscope_os}.cpp self_capture.cpp)
set_target_properties(fragscope_capi PROPERTIES
    OUTPUT_NAME fragscope EXPORT_NAME fragscope VERSION 1.0.0 SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${FRAGSCOPE_OUTPUT_DIR}/lib ARCHIVE_OUTPUT_DIRECTORY ${FRAGSCOPE_OUTPUT_DIR}/lib)
target_compile_definitions(fragscope_capi PRIVATE FRAGSCOPE_BUILDING_API)
target_include_directories(fragscope_capi INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
fragscope_windows_file(fragscope_capi "fragscope C API" STANDALONE)

# It carries its own C++ runtime, whose every allocation is then its own, and binds symbols as it loads and not
# between two snapshots.
if(WIN32)
    target_compile_options(fragscope_capi PRIVATE ${with_teb_access})
else()
    target_sources(fragscope_capi PRIVATE own_format.cpp)
    target_link_options(fragscope_capi PRIVATE -static-libstdc++ -static-libgcc
        LINKER:--as-needed,-z,now,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fragscope)
install(TARGETS fragscope_capi EXPORT fragscope)
install(EXPORT fragscope NAMESPACE fragscope:: FILE fragscopeConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(fragscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fragscopeConfigVersion.cmake DESTINATION ${package_dir})
install(DIRECTORY include/fragscope TYPE INCLUDE)
install(DIRECTORY example/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/example)

file(RELATIVE_PATH pkgconfig_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(fragscope.pc.in fragscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fragscope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
