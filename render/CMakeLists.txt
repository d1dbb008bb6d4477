# What is drawn where, with no Qt in it.
fragscope_layer(render USES model SOURCES
    cells.cpp heap_index.cpp labels.cpp map_layer.cpp palette.cpp projection.cpp residency.cpp scale.cpp shading.cpp)

if(FRAGSCOPE_GUI)
    fragscope_layer(map_view USES model render SOURCES
        view/gl_canvas.cpp view/map_frame.cpp view/map_input.cpp view/map_view.cpp view/overlay.cpp
        view/painter_canvas.cpp)
    set_target_properties(fragscope_map_view PROPERTIES AUTOMOC ON)
    target_link_libraries(fragscope_map_view PUBLIC Qt6::Widgets PRIVATE Qt6::OpenGL Qt6::OpenGLWidgets)
    target_compile_definitions(fragscope_map_view PUBLIC QT_NO_KEYWORDS)
    qt_add_resources(fragscope_map_view shaders PREFIX / BASE ../resources
                     FILES ../resources/shaders/cells.frag ../resources/shaders/cells.vert)
endif()
