find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

fragscope_layer(monitor USES model analysis scan store SOURCES
    collector.cpp command_words.cpp datagram.cpp metrics.cpp probe.cpp recorder.cpp remote_probe.cpp remote_server.cpp
    senders.cpp subprocess_${fragscope_os}.cpp udp.cpp wire.cpp)
target_include_directories(fragscope_monitor SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(fragscope_monitor PRIVATE nlohmann_json::nlohmann_json $<$<PLATFORM_ID:Windows>:ws2_32>)
