fragscope_layer(store USES model analysis SOURCES
    capture_loader.cpp capture_reader.cpp capture_writer.cpp recording_writer.cpp save.cpp
    sample_tables.cpp file_header.cpp files.cpp schema.cpp sqlite.cpp
    streams.cpp trace_coding.cpp trace_loader.cpp trace_writer.cpp)
target_link_libraries(fragscope_store PUBLIC SQLite::SQLite3)
