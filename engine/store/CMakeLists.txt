fragscope_layer(store USES model analysis SOURCES
    capture_loader.cpp capture_reader.cpp capture_writer.cpp file_header.cpp files.cpp schema.cpp sqlite.cpp
    streams.cpp)
target_link_libraries(fragscope_store PUBLIC SQLite::SQLite3)
