if(WIN32)
    include(windows/windows.cmake)
    return()
endif()

# One library is both the preload and the Vulkan layer. It links the C library only.
set(FRAMEWHY_PROBE_DIR ${PROJECT_BINARY_DIR}/lib/framewhy)

file(GLOB probe_sources CONFIGURE_DEPENDS *.c cuda/*.c libc/*.c linux/*.c timer/*.c
    runtimes/*.c runtimes/*/*.c)
find_package(Threads REQUIRED)
add_library(framewhy_probe SHARED ${probe_sources})
add_dependencies(framewhy framewhy_probe)
target_include_directories(framewhy_probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(framewhy_probe PRIVATE _GNU_SOURCE)
# Fortified headers define some of the functions that the probe defines.
# A stack protector reads thread-local memory, which a sample on one of Wine's threads does not have.
target_compile_options(framewhy_probe PRIVATE
    -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -fno-stack-protector)
# Optimised ones define others inline, which clang then will not export.
set_source_files_properties(libc/files.c PROPERTIES COMPILE_DEFINITIONS __NO_INLINE__)
target_link_libraries(framewhy_probe PRIVATE framewhy_warnings Threads::Threads ${CMAKE_DL_LIBS} rt)
# The Vulkan loader unloads layers, but threads and signal handlers still run this code. Lazy
# binding would run the dynamic loader inside a signal handler.
target_link_options(framewhy_probe PRIVATE
    -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs -Wl,--as-needed -Wl,-Bsymbolic-functions)
set_target_properties(framewhy_probe PROPERTIES
    C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${FRAMEWHY_PROBE_DIR})

# The loader reads this only when `run` puts its folder in XDG_DATA_DIRS.
configure_file(layer.json ${FRAMEWHY_PROBE_DIR}/vulkan/implicit_layer.d/framewhy.json COPYONLY)

file(GLOB parts CONFIGURE_DEPENDS vulkan/*.cmake gl/*.cmake)
foreach(part ${parts})
    include(${part})
endforeach()

# The arguments after the target choose the architecture.
function(add_version_script target)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
    add_custom_command(OUTPUT ${script} DEPENDS linux/versions.map.in linux/versions.h
        COMMAND ${CMAKE_C_COMPILER} ${flags} ${ARGN} -I${PROJECT_SOURCE_DIR}/src -E -P -x c
                ${CMAKE_CURRENT_SOURCE_DIR}/linux/versions.map.in -o ${script})
    target_sources(${target} PRIVATE ${script})
    target_link_options(${target} PRIVATE -Wl,--version-script=${script})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()

include(probe32.cmake)
add_version_script(framewhy_probe)
