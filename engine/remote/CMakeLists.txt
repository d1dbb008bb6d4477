find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

fragscope_layer(remote USES os model heap analysis scan store SOURCES
    datagram.cpp remote_probe.cpp remote_server.cpp senders.cpp udp.cpp wire.cpp)
target_include_directories(fragscope_remote SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(fragscope_remote PRIVATE nlohmann_json::nlohmann_json $<$<PLATFORM_ID:Windows>:ws2_32>)
