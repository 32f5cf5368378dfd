# One library is both the preload and the Vulkan layer. It links the C library only.
set(FRAMEWHY_PROBE_DIR ${PROJECT_BINARY_DIR}/lib/framewhy)

file(GLOB probe_sources CONFIGURE_DEPENDS *.c libc/*.c)
if(NOT probe_sources)
    return()
endif()
add_library(framewhy_probe SHARED ${probe_sources})
add_dependencies(framewhy framewhy_probe)
target_include_directories(framewhy_probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(framewhy_probe PRIVATE _GNU_SOURCE)
# Fortified headers define some of the functions that the probe defines.
target_compile_options(framewhy_probe PRIVATE -U_FORTIFY_SOURCE -fasynchronous-unwind-tables)
target_link_libraries(framewhy_probe PRIVATE framewhy_warnings Threads::Threads ${CMAKE_DL_LIBS} rt)
# The Vulkan loader unloads layers, but threads and signal handlers still run this code. Lazy
# binding would run the dynamic loader inside a signal handler.
target_link_options(framewhy_probe PRIVATE
    -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs -Wl,--as-needed -Wl,-Bsymbolic-functions
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
set_target_properties(framewhy_probe PROPERTIES
    C_VISIBILITY_PRESET hidden
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/versions.map
    LIBRARY_OUTPUT_DIRECTORY ${FRAMEWHY_PROBE_DIR})

# The loader reads this only when `run` puts its folder in XDG_DATA_DIRS.
configure_file(layer.json ${FRAMEWHY_PROBE_DIR}/vulkan/implicit_layer.d/framewhy.json COPYONLY)

file(GLOB parts CONFIGURE_DEPENDS vulkan/*.cmake gl/*.cmake)
foreach(part ${parts})
    include(${part})
endforeach()

include(probe32.cmake)
