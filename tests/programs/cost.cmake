# What bench/bench_recording.py measures.
foreach(api gl vulkan)
    add_executable(many_calls_${api} cost/many_calls.c cost/many_calls_${api}.c)
    target_link_libraries(many_calls_${api} PRIVATE gfx_${api})
endforeach()

add_executable(repeat_capture cost/repeat_capture.c)
target_link_libraries(repeat_capture PRIVATE framewhy_core)
