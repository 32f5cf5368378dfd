#include "probe/windows/facts.h"

#include <stdio.h>
#include <string.h>

#include "probe/core.h"

void fw_note_api(const char *name)
{
    static const char *_Atomic sent;
    if (atomic_exchange(&sent, name) != name)
        fw_probe_fact(FW_PROBE_FACT_API, name);
}

void fw_note_size(uint64_t surface, uint32_t width, uint32_t height)
{
    static _Atomic uint64_t sent;
    uint64_t size = (uint64_t)width << 32 | height;
    char text[32];
    fw_probe_surface_sized(surface, width, height);
    if (atomic_exchange(&sent, size) == size)
        return;
    snprintf(text, sizeof text, "%ux%u", width, height);
    fw_probe_fact(FW_PROBE_FACT_RESOLUTION, text);
}

void fw_note_interval(uint32_t refreshes)
{
    static _Atomic uint32_t sent = UINT32_MAX;
    char text[32];
    if (atomic_exchange(&sent, refreshes) == refreshes)
        return;
    snprintf(text, sizeof text, "swap interval %u", refreshes);
    fw_probe_fact(FW_PROBE_FACT_PRESENT_MODE, text);
    fw_probe_fact(FW_PROBE_FACT_VSYNC, refreshes ? "on" : "off");
}

void fw_note_gpu(const char *name)
{
    if (!name)
        return;
    fw_probe_fact(FW_PROBE_FACT_GPU, name);
    if (strstr(name, "llvmpipe") || strstr(name, "GDI Generic") || strstr(name, "Basic Render"))
        fw_probe_fact(FW_PROBE_FACT_SOFTWARE_GPU, "yes");
}
