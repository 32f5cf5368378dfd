/* stay_first.c: keeps the probe first in LD_PRELOAD when a launcher puts a tool before it. MangoHud
 * finds the driver's swap by itself, so a library that comes after it sees no frames. */
#include <alloca.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "probe/probe.h"

typedef int exec_function(const char *program, char *const arguments[], char *const environment[]);

static const char variable[] = "LD_PRELOAD=";
static exec_function *next_execve, *next_execvpe;

/* Done early, since the child of a vfork must not enter the dynamic loader. */
__attribute__((constructor)) static void find_next(void)
{
    if (next_execve && next_execvpe)
        return;
    next_execve = (exec_function *)fw_probe_real_dlsym()(RTLD_NEXT, "execve");
    next_execvpe = (exec_function *)fw_probe_real_dlsym()(RTLD_NEXT, "execvpe");
}

/* The probe's entry in a list of preloads. NULL if it is first, or not there. */
static const char *late_entry(const char *list)
{
    const char *entry = strstr(list, FW_PROBE_FILE);
    while (entry && entry > list && entry[-1] != ':' && entry[-1] != ' ')
        entry--;
    return entry == list ? NULL : entry;
}

static int exec_with_probe_first(exec_function *const *next, const char *program,
                                 char *const arguments[], char *const environment[])
{
    find_next();
    size_t count = 0, index = 0;
    const char *entry = NULL;
    for (; environment && environment[count]; count++) {
        if (strncmp(environment[count], variable, sizeof variable - 1) == 0)
            entry = late_entry(environment[index = count] + sizeof variable - 1);
    }
    if (!entry)
        return (*next)(program, arguments, environment);

    const char *list = environment[index] + sizeof variable - 1;
    size_t length = strcspn(entry, ": ");
    char **changed =
        memcpy(alloca((count + 1) * sizeof *changed), environment, (count + 1) * sizeof *changed);
    changed[index] = alloca(strlen(environment[index]) + 1);
    char *end = mempcpy(stpcpy(changed[index], variable), entry, length);
    *end++ = ':';
    stpcpy(mempcpy(end, list, (size_t)(entry - list) - 1), entry + length);
    return (*next)(program, arguments, changed);
}

FW_PROBE_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec_with_probe_first(&next_execve, path, argv, envp);
}

FW_PROBE_EXPORT int execv(const char *path, char *const argv[])
{
    return exec_with_probe_first(&next_execve, path, argv, environ);
}

FW_PROBE_EXPORT int execvp(const char *file, char *const argv[])
{
    return exec_with_probe_first(&next_execvpe, file, argv, environ);
}
