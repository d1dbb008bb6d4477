add_library(fragscope_gui STATIC
    actions.cpp demo_runner.cpp file_commands.cpp loss_guard.cpp main_window.cpp map_area.cpp start_page.cpp system_page.cpp
    theme.cpp workspace.cpp
    panels/diff_panel.cpp panels/findings_panel.cpp panels/free_space_panel.cpp panels/panel.cpp panels/side_panel.cpp
    panels/sql_panel.cpp panels/table_panels.cpp panels/trace_panel.cpp
    state/capture_notices.cpp state/capturer.cpp state/chart_data.cpp state/dispatcher.cpp state/document.cpp
    state/document_file.cpp state/history.cpp state/history_follower.cpp state/job.cpp state/live_map.cpp
    state/machines.cpp state/notices.cpp state/preferences.cpp state/recovery.cpp state/scene.cpp state/spool.cpp
    state/targets.cpp state/timeline.cpp state/trace_runner.cpp state/track.cpp state/trend_finder.cpp
    state/view_state.cpp
    tables/table_delegate.cpp tables/table_model.cpp tables/table_pages.cpp tables/table_view.cpp
    tables/table_widget.cpp
    widgets/banners.cpp widgets/capture_strip.cpp widgets/dialogs.cpp widgets/finding_card.cpp
    widgets/fit_box.cpp widgets/forms.cpp widgets/headline.cpp widgets/histogram.cpp widgets/hover_card.cpp
    widgets/hover_text.cpp widgets/legend.cpp widgets/line_chart.cpp widgets/overview_strip.cpp widgets/plain_text.cpp
    widgets/search_box.cpp widgets/status_bar.cpp widgets/timeline_bar.cpp widgets/trace_lines.cpp)
set_target_properties(fragscope_gui PROPERTIES AUTOMOC ON)
target_link_libraries(fragscope_gui PUBLIC fragscope_map_view fragscope_query fragscope_report fragscope_source
                      fragscope_trace)

set(resources ${PROJECT_SOURCE_DIR}/resources)
set(icons 16 32 48 256)
list(TRANSFORM icons REPLACE ".+" "${resources}/icons/fragscope-\\0.png")
qt_add_resources(fragscope_gui window PREFIX / BASE ${resources} FILES ${resources}/window.qss ${icons})

add_executable(fragscope WIN32 main.cpp)
fragscope_windows_file(fragscope fragscope)
target_link_libraries(fragscope PRIVATE fragscope_gui CLI11::CLI11)
# "Try the demo" runs the one beside it.
add_dependencies(fragscope fragscope-demo)
install(TARGETS fragscope)
