/* A renderer in a library, whose own loader keeps each function in a variable of the same name. */
#include <dlfcn.h>
#include <stddef.h>

typedef void any_function(void);
any_function *glGenBuffers, *glBindBuffer;

int load_functions(void);

static void not_loaded(void)
{
}

/* Before any look-up. */
__attribute__((constructor)) static void set_defaults(void)
{
    glGenBuffers = not_loaded;
}

int load_functions(void)
{
    void *library = dlopen("libGL.so.1", RTLD_NOW);
    any_function *(*look_up)(const char *) = NULL;
    if (library)
        *(void **)&look_up = dlsym(library, "glXGetProcAddressARB");
    if (!look_up)
        return 0;
    glGenBuffers = look_up("glGenBuffers");
    if (!glBindBuffer)
        glBindBuffer = look_up("glBindBuffer");
    return glGenBuffers && glBindBuffer == look_up("glBindBuffer");
}
