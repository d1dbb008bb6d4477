# The installer and the portable zip. Both hold one flat folder.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION licences RENAME fragscope.txt)
install_licences_of_libraries(licences)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION . PATTERN man EXCLUDE PATTERN *.sh EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/resources/prometheus/fragscope-alerts.yml DESTINATION docs)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-demo32.exe
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-demo32-small.exe
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-demo32.pdb
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-demo32-small.pdb
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-hook32.dll
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-launcher32.exe
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/libfragscope-demo-plugin32-small.dll
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/libfragscope-demo-plugin32.dll DESTINATION .)

if(FRAGSCOPE_GUI)
    foreach(module Core Gui Widgets OpenGL OpenGLWidgets)
        install(FILES $<TARGET_FILE:Qt6::${module}> DESTINATION .)
    endforeach()
    install(FILES $<TARGET_FILE:Qt6::QWindowsIntegrationPlugin> DESTINATION platforms)
endif()

if(MSVC)
    set(CMAKE_INSTALL_SYSTEM_RUNTIME_DESTINATION .)
    include(InstallRequiredSystemLibraries)
elseif(FRAGSCOPE_GUI)
    foreach(runtime libstdc++-6.dll libgcc_s_seh-1.dll libwinpthread-1.dll)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
                        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
        file(REAL_PATH ${path} path)
        install(PROGRAMS ${path} DESTINATION .)
    endforeach()
endif()

set(CPACK_GENERATOR NSIS ZIP)
set(CPACK_PACKAGE_FILE_NAME fragscope-${PROJECT_VERSION}-windows-x64)
set(CPACK_PACKAGE_INSTALL_DIRECTORY fragscope)
set(CPACK_PACKAGE_INSTALL_REGISTRY_KEY fragscope)
set(CPACK_PACKAGE_EXECUTABLES fragscope fragscope)
set(CPACK_NSIS_DISPLAY_NAME "fragscope ${PROJECT_VERSION}")
set(CPACK_NSIS_PACKAGE_NAME fragscope)
set(CPACK_NSIS_EXECUTABLES_DIRECTORY .)
set(CPACK_NSIS_INSTALL_ROOT $PROGRAMFILES64)
set(CPACK_NSIS_INSTALLED_ICON_NAME fragscope.exe)
set(CPACK_NSIS_MUI_ICON ${PROJECT_SOURCE_DIR}/resources/icons/fragscope.ico)
set(CPACK_NSIS_MUI_UNIICON ${CPACK_NSIS_MUI_ICON})
set(CPACK_NSIS_MANIFEST_DPI_AWARE ON)

set(tell_explorer [[System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)']])
set(CPACK_NSIS_EXTRA_INSTALL_COMMANDS [[
    WriteRegStr SHCTX "Software\Classes\.fragscope" "" "fragscope.capture"
    WriteRegStr SHCTX "Software\Classes\fragscope.capture" "" "fragscope capture"
    WriteRegStr SHCTX "Software\Classes\fragscope.capture\DefaultIcon" "" "$INSTDIR\fragscope.exe,0"
    WriteRegStr SHCTX "Software\Classes\fragscope.capture\shell\open\command" "" '"$INSTDIR\fragscope.exe" "%1"'
]])
set(CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS [[
    DeleteRegKey SHCTX "Software\Classes\.fragscope"
    DeleteRegKey SHCTX "Software\Classes\fragscope.capture"
]])
string(APPEND CPACK_NSIS_EXTRA_INSTALL_COMMANDS "${tell_explorer}")
string(APPEND CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS "${tell_explorer}")
