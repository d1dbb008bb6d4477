add_library(fragscope_commands STATIC
    input.cpp output.cpp parameters.cpp record_outputs.cpp status_line.cpp
    commands/blockers.cpp commands/capture.cpp commands/diff.cpp commands/events.cpp commands/explain.cpp
    commands/export.cpp commands/fit.cpp commands/heap.cpp commands/list.cpp commands/modules.cpp commands/query.cpp
    commands/receive.cpp commands/record.cpp commands/regions.cpp commands/report.cpp commands/serve.cpp
    commands/strings.cpp commands/summary.cpp commands/trace.cpp commands/tree.cpp commands/trial.cpp
    commands/doctor.cpp)
target_link_libraries(fragscope_commands PUBLIC
    fragscope_doctor fragscope_query fragscope_report fragscope_source fragscope_trace)
fragscope_precompiled(fragscope_commands standard)
fragscope_may_include(app/cli engine)

add_executable(fragscope-cli main.cpp)
target_link_libraries(fragscope-cli PRIVATE fragscope_commands CLI11::CLI11)
fragscope_windows_file(fragscope-cli "fragscope command line" STANDALONE)
install(TARGETS fragscope-cli)
