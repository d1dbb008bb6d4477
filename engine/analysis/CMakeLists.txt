fragscope_layer(analysis USES model memory heap SOURCES
    contents/texts.cpp contents/words.cpp
    diff/diff.cpp diff/heap_diff.cpp diff/owner_changes.cpp diff/page_diff.cpp diff/range_changes.cpp
    diff/workers.cpp
    findings/commit_finding.cpp findings/failure_findings.cpp findings/findings.cpp findings/growers.cpp
    findings/growth.cpp findings/heap_findings.cpp findings/hole_advice.cpp findings/jvm_finding.cpp
    findings/limit_findings.cpp findings/map_count_finding.cpp
    findings/memory_findings.cpp findings/memory_limit_finding.cpp findings/runtime_findings.cpp
    findings/space_findings.cpp findings/thread_findings.cpp findings/trend.cpp findings/unseen.cpp
    names/allocator_names.cpp names/arena_names.cpp names/name_sheet.cpp names/names.cpp names/run_names.cpp
    names/runtime_names.cpp names/stack_names.cpp names/system_names.cpp
    space/allowances.cpp space/blockers.cpp space/fit.cpp space/fit_wording.cpp space/free_space.cpp
    space/occupancy.cpp space/placement.cpp
    traces/call_sites.cpp traces/failures.cpp traces/flame_graph.cpp traces/heap_use.cpp traces/makers.cpp
    traces/moment.cpp traces/replay.cpp traces/runtime_frames.cpp traces/stack_sums.cpp traces/traced_heap.cpp
    traces/trial_verdict.cpp traces/wrappers.cpp
    usage/allocator_words.cpp usage/areas.cpp usage/file_families.cpp usage/groups.cpp usage/heap_blocks.cpp
    usage/heap_wording.cpp usage/holders.cpp
    usage/memory_wording.cpp usage/parts.cpp usage/process_tree.cpp usage/search.cpp usage/summary.cpp usage/totals.cpp)
target_include_directories(fragscope_analysis SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
