# The probe for Windows: the core, the Vulkan layer, and this folder's hooks.
file(GLOB probe_sources CONFIGURE_DEPENDS *.c windows/*.c timer/*.c windows/direct3d/*.c)
list(FILTER probe_sources EXCLUDE REGEX "/scripts\\.c$")
add_library(framewhy_probe SHARED ${probe_sources} libc/handles.c libc/timing.c libc/wakes.c
    gl/context.c gl/driver.c gl/objects.c gl/timer.c)
add_dependencies(framewhy framewhy_probe)
target_include_directories(framewhy_probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(framewhy_probe PRIVATE _WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1)
target_compile_options(framewhy_probe PRIVATE -fno-strict-aliasing)
target_link_libraries(framewhy_probe PRIVATE framewhy_warnings)
target_link_options(framewhy_probe PRIVATE -static -Wl,--exclude-all-symbols)
set_target_properties(framewhy_probe PROPERTIES PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(vulkan/vulkan.cmake)

find_path(GL_REGISTRY gl.xml PATHS /usr/share/khronos-api /usr/share/opengl/api
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(gl_generated ${CMAKE_CURRENT_BINARY_DIR}/gl)
set(gl_tables ${gl_generated}/gl_commands.inc ${gl_generated}/gl_command_count.h)
set(gl_inputs ${GL_REGISTRY}/gl.xml ${PROJECT_SOURCE_DIR}/src/knowledge/opengl.def)
add_custom_command(OUTPUT ${gl_tables}
    COMMAND Python3::Interpreter -B ${generate}/wgl.py ${gl_inputs} ${gl_generated}
    DEPENDS ${gl_inputs} ${generate}/wgl.py ${generate}/kinds.py ${generate}/registry.py
            ${generate}/table.py)
target_sources(framewhy_probe PRIVATE ${gl_tables})
target_include_directories(framewhy_probe PRIVATE ${gl_generated})
