fragscope_precompile(qt LIBRARIES Qt6::Widgets HEADERS
    QAction QApplication QBoxLayout QDateTime QLabel QLineEdit QMenu QMouseEvent QPainter QPushButton QTimer QToolButton
    QWidget)
target_compile_definitions(fragscope_qt_headers PRIVATE QT_NO_KEYWORDS)

fragscope_layer(map_view PRECOMPILED qt USES model render SOURCES
    gl_canvas.cpp map_frame.cpp map_input.cpp map_view.cpp overlay.cpp painter_canvas.cpp)
set_target_properties(fragscope_map_view PROPERTIES AUTOMOC ON)
target_link_libraries(fragscope_map_view PUBLIC Qt6::Widgets PRIVATE Qt6::OpenGL Qt6::OpenGLWidgets)
target_compile_definitions(fragscope_map_view PUBLIC QT_NO_KEYWORDS)
set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(fragscope_map_view shaders PREFIX / BASE ${resources}
                 FILES ${resources}/shaders/cells.frag ${resources}/shaders/cells.vert)
