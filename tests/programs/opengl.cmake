# Programs for the OpenGL probe.
foreach(name syncs habits)
    add_executable(opengl_${name} opengl/${name}.c)
    target_link_libraries(opengl_${name} PRIVATE gfx_gl)
    # A tail call would leave the line that a test expects out of the stack.
    target_compile_options(opengl_${name} PRIVATE -fno-optimize-sibling-calls)
endforeach()

# These find OpenGL at run time, so they must not link it.
add_executable(opengl_loading opengl/loading.c)
target_link_libraries(opengl_loading PRIVATE like_a_game X11 dl)

add_library(opengl_other_tool SHARED opengl/other_tool.c)
target_link_libraries(opengl_other_tool PRIVATE like_a_game dl)

add_library(opengl_named_variables SHARED opengl/named_variables.c)
target_link_libraries(opengl_named_variables PRIVATE like_a_game dl)
