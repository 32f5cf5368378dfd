#include "app/nsight/install.h"

#include <stdarg.h>
#include <string.h>

#include "support/os/path.h"

const char *fw_ngfx_tool_name(enum fw_ngfx_tool tool)
{
    static const char *const names[] = {"ngfx", "ngfx-capture", "ngfx-replay", "ngfx-ui",
                                        "ngfx-rpc"};
    return names[tool];
}

const char *fw_ngfx_tool_file(struct fw_ngfx_install *install, enum fw_ngfx_tool tool)
{
    return fw_arena_printf(&install->arena, "%s" FW_EXECUTABLE_SUFFIX, fw_ngfx_tool_name(tool));
}

void fw_ngfx_warn(struct fw_ngfx_install *install, const char *tag, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = fw_arena_vprintf(&install->arena, format, args);
    va_end(args);
    FW_PUSH(install->warnings, (struct fw_ngfx_warning){tag, message});
    install->say("warning: %s", message);
}

void fw_ngfx_put_warnings(struct fw_json *json, const struct fw_ngfx_warning *warnings,
                          size_t count)
{
    fw_json_array(json, "warnings");
    for (size_t i = 0; i < count; i++) {
        fw_json_object(json, NULL);
        fw_json_text(json, "tag", warnings[i].tag);
        fw_json_text(json, "message", warnings[i].message);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

const char *fw_ngfx_keep(struct fw_ngfx_install *install, char *text)
{
    const char *kept = fw_arena_keep(&install->arena, text);
    free(text);
    return kept;
}

const char *fw_ngfx_join(struct fw_ngfx_install *install, const char *folder, const char *name)
{
    return fw_ngfx_keep(install, fw_path_join(folder, name));
}

bool fw_ngfx_need(const struct fw_ngfx_install *install, enum fw_ngfx_tool tool,
                  struct fw_error *err)
{
    return install->tools[tool] ||
           fw_fail_with(err, FW_TOOL_MISSING,
                        "%s: has no %s" FW_EXECUTABLE_SUFFIX ", which this needs", install->folder,
                        fw_ngfx_tool_name(tool));
}

void fw_ngfx_release(struct fw_ngfx_install *install)
{
    FW_RELEASE(install->candidates);
    for (size_t i = 0; i < FW_NGFX_DRIVEN_TOOLS; i++)
        FW_RELEASE(install->flags[i]);
    FW_RELEASE(install->warnings);
    fw_arena_release(&install->arena);
}
