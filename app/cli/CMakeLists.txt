add_executable(fragscope-cli
    blockers.cpp capture.cpp command.cpp diff.cpp events.cpp explain.cpp export.cpp fit.cpp heap.cpp list.cpp main.cpp
    modules.cpp query.cpp receive.cpp record.cpp record_outputs.cpp regions.cpp serve.cpp status_line.cpp summary.cpp
    trace.cpp trial.cpp)
target_link_libraries(fragscope-cli PRIVATE
    fragscope_query fragscope_report fragscope_source fragscope_trace CLI11::CLI11)
fragscope_windows_file(fragscope-cli "fragscope command line" STANDALONE)
install(TARGETS fragscope-cli)
fragscope_may_include(app/cli engine)
