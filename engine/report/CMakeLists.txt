fragscope_layer(report USES model analysis SOURCES
    arrangement.cpp capture_tables.cpp csv_writer.cpp diff_report.cpp findings_report.cpp fit_report.cpp
    heap_report.cpp json_writer.cpp page_report.cpp process_table.cpp region_tables.cpp sample_export.cpp
    summary_report.cpp table.cpp text_writer.cpp trace_report.cpp
    trial_report.cpp)
target_link_libraries(fragscope_report PRIVATE nlohmann_json::nlohmann_json)
