# A Vulkan layer that makes a software driver behave like a GPU with a display. Its library is named
# like a driver, because that is what its thread stands for.
add_library(vulkan_stand_in SHARED stand_in/layer.c stand_in/gpu.c stand_in/display.c)
target_compile_definitions(vulkan_stand_in PRIVATE _GNU_SOURCE)
target_link_libraries(vulkan_stand_in PRIVATE framewhy_warnings pthread)
set_target_properties(vulkan_stand_in PROPERTIES C_VISIBILITY_PRESET hidden)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/layers/stand_in.json
    INPUT ${CMAKE_CURRENT_SOURCE_DIR}/stand_in/layer.json)
