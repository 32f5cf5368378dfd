/* registry.c: what the core asks of the APIs in apis.def. */
#include "probe/core.h"

static const struct registered {
    uint32_t first, last;
    const struct fw_probe_api *api;
} apis[] = {
#define FW_API(NAME, name) {FW_##NAME##_FIRST, FW_##NAME##_LAST, &fw_probe_##name##_api},
#include "probe/apis.def"
#undef FW_API
};
static const struct registered *const apis_end = apis + sizeof apis / sizeof *apis;

struct fw_probe_function fw_function_of(uint32_t function)
{
    for (const struct registered *entry = apis; entry < apis_end; entry++) {
        if (function >= entry->first && function <= entry->last)
            return entry->api->function(function - entry->first);
    }
    return fw_libc_function(function - FW_LIBC_FIRST);
}

uint32_t fw_function_named(const char *name)
{
    for (uint32_t function = 1; function < FW_FUNCTION_LIMIT; function++) {
        const char *candidate = fw_function_of(function).name;
        if (candidate && fw_script_same_text(candidate, name))
            return function;
    }
    return 0;
}

void fw_apis_escaped(void)
{
    for (const struct registered *entry = apis; entry < apis_end; entry++) {
        if (entry->api->escaped)
            entry->api->escaped();
    }
}

void fw_apis_exit(void)
{
    for (const struct registered *entry = apis; entry < apis_end; entry++) {
        if (entry->api->exit)
            entry->api->exit();
    }
}
