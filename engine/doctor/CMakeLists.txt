fragscope_layer(doctor USES os model analysis scan store source trace report SOURCES
    checks.cpp doctor.cpp known_child.cpp ${fragscope_os}/own_memory.cpp ${fragscope_os}/system_facts.cpp)
if(FRAGSCOPE_STATIC)
    target_compile_definitions(fragscope_doctor PRIVATE FRAGSCOPE_STATIC)
endif()
