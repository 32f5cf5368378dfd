/* gl.c: OpenGL's frames, slow calls and markers, through WGL. */
#include <stdlib.h>
#include <string.h>

#include "probe/windows/facts.h"
#include "probe/windows/gl_timer.h"
#include "probe/windows/system.h"

enum {
    GL_RENDERER = 0x1f01,
    GL_VERSION = 0x1f02,
    SWAP = FW_GL_FIRST + FW_GL_COMMAND_COUNT - 2,
    WGL_SWAP,
};

/* In order of name, up to the last two. */
static const struct command {
    struct fw_probe_function function;
    uint32_t count;
    fw_hook_handler *handler;
} commands[FW_GL_COMMAND_COUNT] = {
#define FW_GL(name, kind, count, handler) {{#name, FW_CALL_##kind}, count, fw_forward_##handler},
#include "gl_commands.inc"
#undef FW_GL
    {{"SwapBuffers", FW_CALL_PRESENT}},
    {{"wglSwapBuffers", FW_CALL_PRESENT}},
};

static struct fw_probe_function describe(uint32_t index)
{
    return commands[index].function;
}

const struct fw_probe_api fw_probe_gl_api = {describe};

static _Atomic int asked_interval = -1;

static void describe_surface(HWND window)
{
    typedef BOOL WINAPI measure(HWND window, RECT * area);
    typedef const char *WINAPI get_string(unsigned name);
    static _Atomic HWND described;
    if (atomic_exchange(&described, window) == window)
        return;
    measure *get_area = (measure *)fw_export_of(L"user32.dll", "GetClientRect");
    get_string *get = (get_string *)fw_export_of(L"opengl32.dll", "glGetString");
    RECT area;
    if (get_area && get_area(window, &area))
        fw_note_size((uintptr_t)window, (uint32_t)area.right, (uint32_t)area.bottom);
    /* Without a context these give NULL, and set no error. */
    const char *version = get ? get(GL_VERSION) : NULL;
    if (version) {
        fw_note_gpu(get(GL_RENDERER));
        fw_probe_fact(FW_PROBE_FACT_DRIVER, version);
    }
}

static uintptr_t swap(struct fw_hooked *call)
{
    typedef HWND WINAPI owner(HDC canvas);
    static owner *_Atomic window_of;
    HDC canvas = (HDC)call->arguments[0];
    struct fw_probe_call timed;
    bool recorded = fw_hooked_begin(call, &timed, FW_CALL_PRESENT);
    if (recorded)
        fw_time_gl_swapping(timed.start_ns);
    uintptr_t result = fw_forward(call);
    if (recorded)
        fw_time_gl_swapped();
    fw_probe_end(&timed);
    if (!recorded || !(BOOL)result)
        return result;
    /* A program may get a new device context for each frame. */
    if (!window_of)
        window_of = (owner *)fw_export_of(L"user32.dll", "WindowFromDC");
    HWND window = window_of ? window_of(canvas) : NULL;
    fw_note_api("OpenGL");
    describe_surface(window);
    if (asked_interval >= 0)
        fw_note_interval((uint32_t)asked_interval);
    fw_probe_present(&timed, (uintptr_t)window);
    return result;
}

static uintptr_t set_interval(struct fw_hooked *call)
{
    int refreshes = abs((int)call->arguments[0]);
    uintptr_t result = fw_forward(call);
    if ((BOOL)result)
        asked_interval = refreshes;
    return result;
}

/* Both kinds of marker end with a length and a text. The older kind has 0 for no length. */
static uintptr_t push_marker(struct fw_hooked *call)
{
    int length = (int)call->arguments[call->count - 2];
    const char *text = (const char *)call->arguments[call->count - 1];
    bool has_length = length > 0 || (!length && call->count > 2);
    fw_name name = has_length ? fw_probe_name_sized(text, (size_t)length) : fw_probe_name(text);
    fw_probe_marker_push(name);
    fw_time_gl_push(name);
    return fw_forward_counted(call);
}

static uintptr_t pop_marker(struct fw_hooked *call)
{
    fw_time_gl_pop();
    uintptr_t result = fw_forward_counted(call);
    fw_probe_marker_pop();
    return result;
}

static uintptr_t look_up(struct fw_hooked *call)
{
    /* Some drivers say no with a small number. */
    uintptr_t real = fw_forward(call);
    struct fw_hook hook;
    return real + 1 > 4 && fw_find_gl_hook((const char *)call->arguments[0], &hook)
               ? fw_hook(&hook, real)
               : real;
}

static int compare_name(const void *name, const void *command)
{
    return strcmp(name, ((const struct command *)command)->function.name);
}

bool fw_find_gl_hook(const char *name, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {{"wglGetProcAddress", look_up, 1},
                                           {"wglSwapBuffers", swap, 1, WGL_SWAP},
                                           {"wglSwapLayerBuffers", swap, 2, WGL_SWAP},
                                           {"wglSwapIntervalEXT", set_interval, 1}};
    const struct command *command =
        bsearch(name, commands, SWAP - FW_GL_FIRST, sizeof *commands, compare_name);
    *hook = (struct fw_hook){0};
    if (!command)
        return fw_find_among(hooks, ARRAYSIZE(hooks), name, hook) ||
               fw_time_gl_command(name, FW_CALL_OTHER, hook);
    *hook = (struct fw_hook){NULL, command->handler, command->count,
                             FW_GL_FIRST + (uint32_t)(command - commands)};
    if (command->function.kind == FW_CALL_MARKER)
        hook->handler = command->count ? push_marker : pop_marker;
    return fw_time_gl_command(name, command->function.kind, hook);
}

bool fw_find_swap_hook(const char *name, struct fw_hook *hook)
{
    return fw_find_among(&(struct fw_hook){"SwapBuffers", swap, 1, SWAP}, 1, name, hook);
}
