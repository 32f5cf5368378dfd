# Programs that try the probe's core and the recorder. They need no display: tests record them with
# --frame-on thrd_sleep.
function(add_recording_program name source)
    add_executable(${name} recording/${source} recording/cases.c)
    target_link_libraries(${name} PRIVATE like_a_game ${CMAKE_DL_LIBS})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_options(${name} PRIVATE ${ARGN})
    # These must follow the options of like_a_game.
    add_library(${name}_options INTERFACE)
    target_compile_options(${name}_options INTERFACE ${ARGN})
    target_link_libraries(${name} PRIVATE ${name}_options)
endfunction()

add_recording_program(recording_waits waits.c)
add_recording_program(recording_waits_debug waits.c -O0 -fno-omit-frame-pointer)
add_recording_program(recording_stress stress.c)
add_recording_program(recording_stress_asan stress.c -fsanitize=address)
add_recording_program(recording_life life.c)
add_recording_program(recording_life_static life.c -static)
if(TARGET framewhy_probe32)
    add_recording_program(recording_waits_32 waits.c -m32)
endif()

add_library(recording_plugin MODULE recording/plugin.cpp)
target_link_libraries(recording_plugin PRIVATE like_a_game)
target_compile_definitions(recording_plugin PRIVATE NUMBER=float)
add_library(recording_plugin_rebuilt MODULE recording/plugin.cpp)
target_link_libraries(recording_plugin_rebuilt PRIVATE like_a_game)
target_compile_definitions(recording_plugin_rebuilt PRIVATE NUMBER=double)

add_executable(without_perf_events recording/without_perf_events.c)
target_link_libraries(without_perf_events PRIVATE like_a_game)

add_executable(recording_ring_race recording/ring_race.c)
target_link_libraries(recording_ring_race PRIVATE like_a_game)
target_include_directories(recording_ring_race PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(recording_ring_race PRIVATE -fsanitize=thread)
target_link_options(recording_ring_race PRIVATE -fsanitize=thread)
