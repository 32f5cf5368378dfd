/* host.c: a program that embeds Python, runs it, ends it, and does all that once more.
 *
 *   python_host_shared SCRIPT, python_host_static SCRIPT
 *   python_host_late SCRIPT LIBRARY    loads the library for each round, and unloads it after
 *
 * The script defines `tick`. Each frame calls it and ends in thrd_sleep. */
#include <dlfcn.h>
#include <stdio.h>
#include <threads.h>

enum {
    FRAMES = 12
};

#ifdef LINKED
extern void *PyCode_Type[64];
int Py_BytesMain(int count, char **arguments);
/* Using the type gives a program its own copy of it; using the function links all of Python. */
static void *volatile used[2];
#endif

static __attribute__((noinline)) void play_frame(int (*run)(const char *, void *))
{
    run("tick()", NULL);
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static __attribute__((noinline)) void rest_without_python(void)
{
    for (volatile int i = 0; i < 10000000; i++)
        continue;
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static int play_round(const char *script, const char *library)
{
    void *python = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!python) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    int (*run)(const char *, void *) = dlsym(python, "PyRun_SimpleStringFlags");
    char start[4200];
    snprintf(start, sizeof start, "p = '%s'; exec(compile(open(p).read(), p, 'exec'))", script);
    ((void (*)(void))dlsym(python, "Py_Initialize"))();
    int status = run(start, NULL);
    for (int frame = 0; frame < FRAMES; frame++)
        play_frame(run);
    ((void (*)(void))dlsym(python, "Py_Finalize"))();
    /* The recorder steps through a library only while it is there. */
    thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    dlclose(python);
    rest_without_python();
    return status;
}

int main(int count, char **arguments)
{
#ifdef LINKED
    used[0] = PyCode_Type[1];
    used[1] = Py_BytesMain;
#endif
    const char *library = count > 2 ? arguments[2] : NULL;
    return count < 2 || play_round(arguments[1], library) || play_round(arguments[1], library);
}
