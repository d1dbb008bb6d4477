fragscope_layer(store USES os model analysis SOURCES
    capture_loader.cpp capture_reader.cpp capture_writer.cpp file_composer.cpp file_header.cpp file_kinds.cpp
    output_file.cpp recording_copy.cpp recording_writer.cpp sample_tables.cpp schema.cpp sqlite.cpp trace_coding.cpp
    trace_loader.cpp trace_writer.cpp write_ahead_log.cpp
    ${fragscope_os}/sharing.cpp)
target_link_libraries(fragscope_store PUBLIC SQLite::SQLite3)
