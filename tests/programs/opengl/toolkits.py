"""toolkits.py glfw|glfw-egl|sdl|epoxy FRAMES: makes FRAMES + 1 presents, each after one glClear.

Going through ctypes uses the real libraries without their headers.
"""

import sys
from ctypes import CDLL, CFUNCTYPE, c_uint, c_void_p

COLOR_BUFFER_BIT = 0x4000
Clear = CFUNCTYPE(None, c_uint)


def run_glfw(frames: int, toolkit: str) -> None:
    context_creation_api, egl_context_api = 0x2200B, 0x36002
    glfw = CDLL("libglfw.so.3")
    glfw.glfwCreateWindow.restype = glfw.glfwGetProcAddress.restype = c_void_p
    assert glfw.glfwInit()
    if toolkit == "glfw-egl":
        glfw.glfwWindowHint(context_creation_api, egl_context_api)
    window = c_void_p(glfw.glfwCreateWindow(64, 48, b"toolkit", None, None))
    glfw.glfwMakeContextCurrent(window)
    epoxy = CDLL("libepoxy.so.0") if toolkit == "epoxy" else None
    for _ in range(frames + 1):
        address = (c_void_p.in_dll(epoxy, "epoxy_glClear").value if epoxy
                   else glfw.glfwGetProcAddress(b"glClear"))
        assert address
        Clear(address)(COLOR_BUFFER_BIT)
        glfw.glfwSwapBuffers(window)
    glfw.glfwTerminate()


def run_sdl(frames: int) -> None:
    init_video, window_opengl = 0x20, 0x2
    sdl = CDLL("libSDL2-2.0.so.0")
    sdl.SDL_CreateWindow.restype = sdl.SDL_GL_GetProcAddress.restype = c_void_p
    assert sdl.SDL_Init(init_video) == 0
    window = c_void_p(sdl.SDL_CreateWindow(b"toolkit", 0, 0, 64, 48, window_opengl))
    sdl.SDL_GL_CreateContext(window)
    clear = Clear(sdl.SDL_GL_GetProcAddress(b"glClear"))
    for _ in range(frames + 1):
        clear(COLOR_BUFFER_BIT)
        sdl.SDL_GL_SwapWindow(window)
    sdl.SDL_Quit()


if sys.argv[1] == "sdl":
    run_sdl(int(sys.argv[2]))
else:
    run_glfw(int(sys.argv[2]), sys.argv[1])
