#include "probe/gl/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

#include "probe/gl/commands.h"
#include "probe/gl/thread.h"
#include "probe/gl/variables.h"
#include "probe/inspect.h"
#include "probe/linux/linux.h"
#include "probe/runtimes/jit.h"

void *_Atomic fw_gl_reals[FW_GL_SLOT(FW_GL_COMMAND_COUNT, 0)];
void *_Atomic fw_gl_withheld[FW_GL_SLOT(FW_GL_COMMAND_COUNT, 0)];

static const char *const system_libraries[] = {
    "libGLX.so.0",    "libEGL.so.1",    "libGL.so.1",
    "libOpenGL.so.0", "libGLESv2.so.2", "libGLESv1_CM.so.1",
};
enum {
    SYSTEM_LIBRARY_COUNT = sizeof system_libraries / sizeof system_libraries[0]
};

/* Another preloaded tool's dlsym if there is one, else libc's. */
static fw_dlsym_function *next_dlsym(void)
{
    static fw_dlsym_function *_Atomic found;
    if (!found)
        found = (fw_dlsym_function *)fw_probe_real_dlsym()(RTLD_NEXT, "dlsym");
    return found;
}

struct module_search {
    uintptr_t address;
    const char *path;
};

static int match_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct module_search *search = data;
    if (!fw_module_holds(module, search->address))
        return 0;
    search->path = module->dlpi_name;
    return 1;
}

/* Empty for the main program. dladdr would also search the module's thousands of symbols. */
static const char *module_path(const void *address)
{
    struct module_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(match_module, &search);
    return search.path ? search.path : "";
}

/* Not dlopen: tools take that over, to give out their own library for OpenGL's. RenderDoc's also
 * makes look-ups, which would lead back here. */
static void *open_loaded(const char *path)
{
    return *path ? dlmopen(LM_ID_BASE, path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* The wrappers keep pointers into it, so the program's dlclose must not unmap it. */
static void keep_loaded(const void *function)
{
    (void)open_loaded(module_path(function));
}

static void *find_in(const char *path, const char *name)
{
    void *library = open_loaded(path);
    if (!library)
        return NULL;
    void *found = fw_probe_real_dlsym()(library, name);
    dlclose(library);
    return fw_gl_is_wrapper(found) ? NULL : found;
}

static void *find_in_system(const char *name)
{
    void *found = NULL;
    for (int i = 0; !found && i < SYSTEM_LIBRARY_COUNT; i++)
        found = find_in(system_libraries[i], name);
    return found;
}

void *fw_gl_find_beside(const void *address, const char *name)
{
    void *found = find_in(module_path(address), name);
    if (!found)
        found = find_in_system(name);
    (void)dlerror();
    return found;
}

/* What `caller` would be bound to without the probe: the global scope, then its own libraries. */
static void *find_for_caller(const char *name, const void *caller)
{
    void *found = fw_probe_real_dlsym()(RTLD_NEXT, name);
    if (found)
        return found;
    /* A tool that is preloaded before the probe would find itself. */
    found = find_in(module_path(caller), name);
    return found == fw_probe_real_dlsym()(RTLD_DEFAULT, name) ? NULL : found;
}

static bool is_window_system_command(const char *name)
{
    return name[0] == 'e' || name[2] == 'X';
}

static void *_Atomic *place_of_real(uint32_t slot)
{
    bool inspected = fw_inspect_wanted() && fw_gl_inspector(FW_GL_COMMAND_OF(slot));
    return inspected ? &fw_gl_withheld[slot] : &fw_gl_reals[slot];
}

void *fw_gl_resolve_linked(uint32_t slot, const void *caller)
{
    int saved_errno = errno;
    const char *name = fw_gl_command_name(FW_GL_COMMAND_OF(slot));
    void *real = find_for_caller(name, caller);
    /* After a tail call, `caller` is not in the library that is linked to GL. */
    if (!real)
        real = find_in_system(name);
    /* A tool before the probe takes our export for proof that a library has the command. */
    void *(*get_proc_address)(const char *) = real ? NULL : find_in_system("eglGetProcAddress");
    /* The probe's own calls, in a program that loads libGLX alone. */
    if (!real && !get_proc_address && !is_window_system_command(name))
        get_proc_address = find_in_system("glXGetProcAddressARB");
    if (get_proc_address)
        real = get_proc_address(name);
    if (real)
        keep_loaded(real);
    (void)dlerror();
    *place_of_real(slot) = real;
    errno = saved_errno;
    return real;
}

/* Not ANGLE's libraries, which have the same names and call the system's in turn. */
static bool is_in_system_library(const void *function)
{
    const char *path = module_path(function);
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    for (int i = 0; i < SYSTEM_LIBRARY_COUNT; i++) {
        size_t stem = (size_t)(strrchr(system_libraries[i], '.') - system_libraries[i]);
        if (strncmp(file, system_libraries[i], stem) == 0)
            return !find_in(path, "eglStreamPostD3DTextureANGLE") &&
                   !find_in(path, "ANGLEGetDisplayPlatform");
    }
    return false;
}

/* A tool that is preloaded after the probe, such as RenderDoc or apitrace. The probe stays on top
 * of it: what the program gets from it is wrapped, and what it gets for itself is not. */
static bool is_in_tool(const void *address)
{
    static const char *const swaps[] = {"glXSwapBuffers", "eglSwapBuffers"};
    const char *path = module_path(address);
    for (size_t i = 0; *path && i < sizeof swaps / sizeof swaps[0]; i++) {
        const void *swap = fw_probe_real_dlsym()(RTLD_NEXT, swaps[i]);
        if (swap && module_path(swap) == path)
            return !is_in_system_library(swap);
    }
    return false;
}

/* A slot forwards to one function for good, so a different one is handed out unwrapped. The
 * system's libraries are the exception: their gl commands all go to the current context. */
static void *wrap(uint32_t slot, void *real)
{
    void *held = NULL;
    if (atomic_compare_exchange_strong(place_of_real(slot), &held, real) || held == real)
        return fw_gl_wrapper(slot);
    bool interchangeable = !is_window_system_command(fw_gl_command_name(FW_GL_COMMAND_OF(slot))) &&
                           is_in_system_library(real) && is_in_system_library(held);
    (void)dlerror();
    return interchangeable ? fw_gl_wrapper(slot) : real;
}

void *fw_gl_wrap_proc_address(uint32_t asked, const char *name, void *real)
{
    fw_gl_give_back_variables();
    int command = real && name && !fw_gl_is_wrapper(real) ? fw_gl_command_find(name) : -1;
    if (command < 0)
        return real;
    /* GLX answers for any name at all, with a function that does nothing. */
    if (is_window_system_command(name) && name[0] != fw_gl_command_name(FW_GL_COMMAND_OF(asked))[0])
        return real;
    return wrap(FW_GL_SLOT(command, FW_GL_BY_PROC_ADDRESS), real);
}

/* The program searched the global scope, where our export would answer even with no GL loaded. */
static void *look_up_globally(void *handle, const char *name, const void *caller)
{
    void *real = find_for_caller(name, handle == RTLD_DEFAULT ? caller : NULL);
    if (!real)
        return fw_probe_real_dlsym()(RTLD_NEXT, name); /* Fails again, for dlerror's sake. */
    uint32_t slot = FW_GL_SLOT(fw_gl_command_find(name), FW_GL_LINKED);
    if (!*place_of_real(slot))
        fw_gl_resolve_linked(slot, caller);
    (void)dlerror();
    return fw_gl_wrapper(slot);
}

static void *look_up_command(void *handle, const char *name)
{
    int saved_errno = errno;
    fw_gl_give_back_variables();
    void *plain = fw_probe_real_dlsym()(handle, name);
    void *answer;
    if (fw_gl_is_wrapper(plain)) {
        answer = look_up_globally(handle, name, __builtin_return_address(0));
    } else {
        bool wanted = plain && !fw_gl_inside_call() && !is_in_tool(__builtin_return_address(0)) &&
                      (is_in_system_library(plain) || is_in_tool(plain));
        if (wanted)
            keep_loaded(plain);
        /* Last, so that dlerror reports on the program's look-up and not on ours. */
        answer = next_dlsym()(handle, name);
        if (wanted && answer && !fw_gl_is_wrapper(answer))
            answer = wrap(FW_GL_SLOT(fw_gl_command_find(name), FW_GL_BY_DLSYM), answer);
    }
    errno = saved_errno;
    return answer;
}

void *fw_gl_choose_dlsym(void *handle, const char *name)
{
    if (handle != RTLD_NEXT && name && fw_gl_command_find(name) >= 0)
        return (void *)look_up_command;
    fw_dlsym_function *for_runtime = fw_jit_choose_dlsym(handle, name);
    return (void *)(for_runtime ? for_runtime : next_dlsym());
}
