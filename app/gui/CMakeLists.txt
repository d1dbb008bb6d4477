add_library(fragscope_gui STATIC
    common/actions.cpp common/chart_data.cpp common/dialogs.cpp common/dispatcher.cpp common/forms.cpp
    common/histogram.cpp common/job.cpp common/line_chart.cpp common/notices.cpp common/plain_text.cpp
    common/preferences.cpp common/theme.cpp
    map/capture_strip.cpp map/headline.cpp map/heap_lines.cpp map/hover_card.cpp map/hover_text.cpp map/legend.cpp
    map/lens.cpp map/map_area.cpp map/memory_headline.cpp map/overview_strip.cpp map/parts_bar.cpp
    map/search_box.cpp map/trace_lines.cpp
    panels/diff_panel.cpp panels/finding_card.cpp panels/findings_panel.cpp panels/fit_box.cpp
    panels/free_space_panel.cpp panels/heap_panel.cpp panels/inspector_panel.cpp
    panels/panel.cpp panels/sql_panel.cpp panels/table_panels.cpp
    session/capture_notices.cpp session/capturer.cpp session/document.cpp session/document_file.cpp session/history.cpp
    session/history_follower.cpp session/recovery.cpp session/scene.cpp session/selection_menu.cpp
    session/spool.cpp session/targets.cpp
    session/trend_finder.cpp session/view_state.cpp
    shell/banners.cpp shell/demo_runner.cpp shell/file_commands.cpp shell/loss_guard.cpp shell/main_window.cpp
    shell/main_window_commands.cpp shell/side_panel.cpp shell/start_page.cpp shell/status_bar.cpp shell/workspace.cpp
    system/machines.cpp system/system_page.cpp
    tables/table_delegate.cpp tables/table_model.cpp tables/table_pages.cpp tables/table_view.cpp
    tables/table_widget.cpp
    timeline/live_map.cpp timeline/timeline.cpp timeline/timeline_bar.cpp timeline/track.cpp timeline/type_chart.cpp
    trace/flame_page.cpp trace/flame_view.cpp trace/output_pane.cpp trace/source_view.cpp
    trace/trace_panel.cpp trace/trace_runner.cpp)
set_target_properties(fragscope_gui PROPERTIES AUTOMOC ON)
fragscope_precompiled(fragscope_gui qt)
fragscope_compile_in_batches(fragscope_gui)
target_link_libraries(fragscope_gui PUBLIC fragscope_map_view fragscope_query fragscope_report fragscope_source
                      fragscope_trace)

# Each part of the window uses only those above it.
function(fragscope_gui_part name)
    list(TRANSFORM ARGV PREPEND app/gui/)
    fragscope_may_include(${ARGV} engine render)
endfunction()
fragscope_gui_part(common)
fragscope_gui_part(session common)
fragscope_gui_part(tables common session)
fragscope_gui_part(map common session)
fragscope_gui_part(timeline common session)
fragscope_gui_part(system common tables)
fragscope_gui_part(panels common session tables)
fragscope_gui_part(trace common session tables panels)
fragscope_gui_part(shell common session tables map timeline system panels trace)

set(resources ${PROJECT_SOURCE_DIR}/resources)
set(icons 16 32 48 256)
list(TRANSFORM icons REPLACE ".+" "${resources}/icons/fragscope-\\0.png")
qt_add_resources(fragscope_gui window PREFIX / BASE ${resources} FILES ${resources}/window.qss ${icons})

add_executable(fragscope WIN32 shell/main.cpp)
fragscope_windows_file(fragscope fragscope)
target_link_libraries(fragscope PRIVATE fragscope_gui CLI11::CLI11)
# It only parses the options, and optimising that parser takes longer than compiling any other file.
target_compile_options(fragscope PRIVATE ${unoptimised})
# "Try the demo" runs the one beside it.
add_dependencies(fragscope fragscope-demo)
install(TARGETS fragscope)
