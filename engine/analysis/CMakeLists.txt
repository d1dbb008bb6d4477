fragscope_layer(analysis USES model SOURCES
    allowances.cpp blockers.cpp diff.cpp findings.cpp fit.cpp fit_wording.cpp free_space.cpp groups.cpp growth.cpp
    names.cpp occupancy.cpp owner_changes.cpp page_diff.cpp placement.cpp range_changes.cpp search.cpp summary.cpp
    totals.cpp
    findings/holders.cpp findings/limit_findings.cpp findings/runtime_findings.cpp findings/space_findings.cpp
    names/arena_names.cpp names/name_sheet.cpp names/run_names.cpp names/runtime_names.cpp names/stack_names.cpp
    names/system_names.cpp
    traces/call_sites.cpp traces/failures.cpp traces/heap_use.cpp traces/makers.cpp traces/moment.cpp traces/replay.cpp
    traces/runtime_frames.cpp traces/trial_verdict.cpp)
