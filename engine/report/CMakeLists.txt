fragscope_layer(report USES model memory analysis SOURCES
    page/map_tiles.cpp page/page.cpp page/time_chart.cpp
    reports/contents_tables.cpp
    reports/capture_tables.cpp reports/diff_report.cpp reports/findings_report.cpp reports/fit_report.cpp
    reports/heap_diff_report.cpp reports/heap_report.cpp reports/heap_tables.cpp reports/page_report.cpp
    reports/process_table.cpp reports/region_tables.cpp reports/sample_export.cpp reports/summary_report.cpp
    reports/trace_report.cpp reports/traced_heap_tables.cpp reports/tree_report.cpp reports/trial_report.cpp
    table/arrangement.cpp table/table.cpp
    writers/csv_writer.cpp writers/json_writer.cpp writers/markdown_writer.cpp writers/text_writer.cpp)
target_link_libraries(fragscope_report PRIVATE nlohmann_json::nlohmann_json)
if(FRAGSCOPE_ONLY_C_API)
    return()
endif()

find_package(ZLIB REQUIRED)
fragscope_beyond_c_api(fragscope_report
    page/map_data.cpp writers/gzip.cpp writers/html_writer.cpp writers/profile_writer.cpp)
target_link_libraries(fragscope_report PRIVATE ZLIB::ZLIB)

set(page_files ${PROJECT_SOURCE_DIR}/resources/report/page)
file(READ ${page_files}.css page_style)
file(READ ${page_files}.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files}.css ${page_files}.js)
configure_file(page/page_resources.h.in generated/page_resources.h @ONLY)
target_include_directories(fragscope_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
