set(CPACK_PACKAGE_VENDOR "The fragscope authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_SOURCE_DIR}/build/packages)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# For Windows, whose libraries come from vcpkg or from dependencies.sh.
function(install_licences_of_libraries folder)
    if(VCPKG_INSTALLED_DIR)
        install(DIRECTORY ${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/ DESTINATION ${folder}
                FILES_MATCHING PATTERN copyright)
    else()
        install(DIRECTORY ${CMAKE_PREFIX_PATH}/licences/ DESTINATION ${folder})
    endif()
endfunction()

if(FRAGSCOPE_ONLY_C_API)
    include(c_api.cmake)
else()
    include(${fragscope_os}/package.cmake)
endif()
include(CPack)
