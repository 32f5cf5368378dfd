/* markers.c: the names that a Direct3D program gives to its work. */
#include <string.h>

#include "probe/windows/direct3d/handlers.h"
#include "probe/windows/direct3d/marks12.h"
#include "probe/windows/direct3d/objects.h"
#include "probe/windows/direct3d/timer11.h"
#include "probe/windows/direct3d/timer12.h"

/* What Direct3D 12's events hold, as in Microsoft's pix3_win.h and PIXEventsCommon.h. */
enum {
    PIX_WIDE_TEXT,
    PIX_NARROW_TEXT,
    PIX_OLD_WORDS,
    PIX_NEW_WORDS = 6345127,

    OLD_TEXT_WORD = 3,
    OLD_NARROW_BIT = 54, /* Of the word before the text. */
    NEW_FLAGS_SHIFT = 12,
    NEW_HAS_CONTEXT = 0x01,
    NEW_IS_NARROW = 0x02,
    NEW_HAS_COLOUR = 0xf0,
};

static fw_name wide_name(const wchar_t *wide, size_t most)
{
    enum {
        MOST_BYTES_EACH = 3
    };
    char text[MOST_BYTES_EACH * FW_SHARED_NAME_LENGTH];
    size_t count =
        wide ? wcsnlen(wide, most < FW_SHARED_NAME_LENGTH ? most : FW_SHARED_NAME_LENGTH) : 0;
    int length =
        count ? WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, text, sizeof text, NULL, NULL)
              : 0;
    return fw_probe_name_sized(text, (size_t)length);
}

/* A text with `printf` fields keeps them. */
static fw_name event_name(const struct fw_hooked *call)
{
    UINT form = (UINT)call->arguments[1], size = call->arguments[2] ? (UINT)call->arguments[3] : 0;
    const char *data = (const char *)call->arguments[2];
    uint64_t words[OLD_TEXT_WORD] = {0};
    if (size)
        memcpy(words, data, size < sizeof words ? size : sizeof words);
    bool is_narrow = form == PIX_NARROW_TEXT;
    size_t skipped = form <= PIX_NARROW_TEXT ? 0 : size;
    if (form == PIX_OLD_WORDS) {
        is_narrow = words[OLD_TEXT_WORD - 1] >> OLD_NARROW_BIT & 1;
        skipped = sizeof words;
    } else if (form == PIX_NEW_WORDS) {
        uint64_t flags = words[0] >> NEW_FLAGS_SHIFT;
        is_narrow = flags & NEW_IS_NARROW;
        skipped = sizeof *words * (1U + ((flags & NEW_HAS_COLOUR) == NEW_HAS_COLOUR) +
                                   ((flags & NEW_HAS_CONTEXT) != 0));
    }
    fw_name name = skipped >= size ? 0
                   : is_narrow     ? fw_probe_name_sized(data + skipped, size - skipped)
                               : wide_name((const wchar_t *)(data + skipped), (size - skipped) / 2);
    return name ? name : fw_probe_name("(unnamed)");
}

/* D3DPERF's functions, which belong to no object, have no number either. */
static uintptr_t object_of(const struct fw_hooked *call)
{
    return call->function ? call->arguments[0] : 0;
}

uintptr_t fw_direct3d_push_marker(struct fw_hooked *call)
{
    fw_name name = wide_name((const wchar_t *)call->arguments[1], SIZE_MAX);
    fw_probe_marker_push(name);
    fw_timer11_push(object_of(call), name);
    return fw_forward(call);
}

uintptr_t fw_direct3d_pop_marker(struct fw_hooked *call)
{
    uintptr_t result = fw_forward(call);
    fw_timer11_pop(object_of(call));
    fw_probe_marker_pop();
    return result;
}

/* Calls `mark` with the name of a beginning, or 0 for an end. */
static uintptr_t forward_event(struct fw_hooked *call, void (*mark)(void *object, fw_name name))
{
    fw_name name = call->count > 1 ? event_name(call) : 0;
    struct fw_probe_cheap cheap = fw_probe_enter(call->function);
    if (cheap.thread && (name || call->count == 1))
        mark((void *)call->arguments[0], name);
    uintptr_t result = fw_forward(call);
    fw_probe_leave(cheap);
    if (cheap.thread && call->count > 1)
        fw_probe_marker_push(name);
    else if (cheap.thread)
        fw_probe_marker_pop();
    return result;
}

uintptr_t fw_direct3d_mark_list(struct fw_hooked *call)
{
    return forward_event(call, fw_marks12_add);
}

uintptr_t fw_direct3d_mark_queue(struct fw_hooked *call)
{
    return forward_event(call, fw_timer12_mark);
}

/* Direct3D may give a list another table as it opens. */
uintptr_t fw_direct3d_reset_list(struct fw_hooked *call)
{
    uintptr_t result = fw_forward_counted(call);
    if (SUCCEEDED((HRESULT)result)) {
        fw_marks12_forget((void *)call->arguments[0]);
        fw_hook_object((void *)call->arguments[0], FW_FAMILY_LIST12);
    }
    return result;
}
