#include "output/wording/format.h"

#include <inttypes.h>
#include <math.h>

#include "support/base/utf8.h"

const char *fw_format_count(struct fw_arena *arena, int64_t count)
{
    if (count < 1000)
        return fw_arena_printf(arena, "%" PRId64, count);
    return fw_arena_printf(arena, "%s,%03d", fw_format_count(arena, count / 1000),
                           (int)(count % 1000));
}

const char *fw_format_ms(struct fw_arena *arena, double ms)
{
    double size = fabs(ms);
    int decimals = size >= 1000 || size == 0 ? 0 : size >= 1 ? 1 : size >= 0.1 ? 2 : 3;
    return isfinite(ms) ? fw_arena_printf(arena, "%.*f", decimals, ms) : "-";
}

const char *fw_format_share(struct fw_arena *arena, double share)
{
    int decimals = share > 0 && share < 0.0095 ? 1 : 0;
    return isfinite(share) ? fw_arena_printf(arena, "%.*f%%", decimals, share * 100) : "-";
}

const char *fw_format_name(struct fw_arena *arena, const char *name, size_t characters)
{
    if (!name)
        return "-";
    if (!name[fw_utf8_prefix(name, characters)])
        return name;
    return fw_arena_printf(arena, "%.*s…", (int)fw_utf8_prefix(name, characters - 1), name);
}

const char *fw_format_site(struct fw_arena *arena, struct fw_site site)
{
    return fw_arena_printf(arena, "%s%s%s",
                           site.function ? fw_format_name(arena, site.function, 90) : "",
                           site.function && site.location ? "  " : "",
                           site.location ? fw_short_location(site.location) : "");
}

fw_sentences fw_all_missing(const struct fw_capture *capture, const fw_sentences *more)
{
    fw_sentences all = {0};
    if (capture)
        FW_EACH (sentence, capture->missing)
            FW_PUSH(all, fw_capture_text(capture, *sentence));
    if (more)
        FW_EACH (sentence, *more)
            FW_PUSH(all, *sentence);
    return all;
}

const char *fw_format_id(struct fw_arena *arena, uint64_t id)
{
    return fw_arena_printf(arena, "%016" PRIx64, id);
}
