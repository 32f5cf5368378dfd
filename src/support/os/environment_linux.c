#include "support/os/environment.h"

#include <stdlib.h>

#include "support/base/memory.h"

char *fw_env_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? fw_strdup(value) : NULL;
}

bool fw_env_is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}
