#include "output/text/syncs.h"

#include <inttypes.h>

#include "output/wording/syncs.h"
#include "support/base/plural.h"

enum {
    indent = 12
};

/* A summary leaves out waits below this share of the frame time. */
static const double long_wait_share = 0.1;

static void print_verdict(struct fw_page *page, enum fw_sync_verdict verdict)
{
    static const enum fw_style styles[] = {FW_WARN, FW_BAD, FW_GOOD, FW_PLAIN};
    const char *name = fw_sync_verdict_name(verdict);
    fw_page_put(page, styles[verdict], "  %-*s", indent - 2, name ? name : "unknown");
}

static void print_figures(struct fw_page *page, const struct fw_capture *capture,
                          const struct fw_sync *sync)
{
    static const char *const styles[] = {NULL, "sleeps", "burns a core", "partly spins"};
    struct fw_arena arena = {0};
    struct fw_buffer text = {0};
    fw_buffer_printf(&text, "%s× on %s", fw_format_count(&arena, sync->count),
                     fw_thread_name(capture, &arena, sync->thread));
    if (sync->site.function)
        fw_buffer_printf(&text, ", in %s", sync->site.function);
    fw_buffer_printf(&text, "; longest %s ms", fw_format_ms(&arena, sync->longest_ms));
    if (sync->longest_frame >= 0)
        fw_buffer_printf(&text, " (frame %" PRId64 ")", sync->longest_frame);
    if (sync->style != FW_WAIT_UNKNOWN)
        fw_buffer_printf(&text, "; %s (%s on a core)", styles[sync->style],
                         fw_format_share(&arena, sync->cpu_share));
    fw_page_paragraph(page, indent, FW_FAINT, "%s", fw_buffer_text(&text));
    fw_buffer_release(&text);
    fw_arena_release(&arena);
}

static void print_list(struct fw_page *page, const struct fw_capture *capture,
                       const struct fw_syncs *syncs, const struct fw_sync *items, size_t count,
                       size_t top)
{
    struct fw_arena arena = {0};
    size_t shown = fw_top(count, top);
    for (const struct fw_sync *sync = items; shown && sync < items + shown; sync++) {
        fw_page_newline(page);
        print_verdict(page, sync->verdict);
        fw_page_paragraph(page, indent, FW_STRONG, "%s", fw_sync_summary(&arena, sync));
        print_figures(page, capture, sync);
        fw_page_paragraph(page, indent, FW_PLAIN, "%s", fw_sync_reason(&arena, syncs, sync));
        if (sync->fix && (sync->verdict != FW_SYNC_HARMLESS || sync->polls))
            fw_page_paragraph(page, indent, FW_PLAIN, "Fix: %s", sync->fix);
    }
    fw_print_omitted(page, shown, count);
    fw_arena_release(&arena);
}

static void print_headline(struct fw_page *page, const struct fw_syncs *syncs)
{
    size_t harmful = 0, judged = 0;
    FW_EACH (sync, syncs->waits) {
        harmful += sync->verdict == FW_SYNC_HARMFUL;
        judged += sync->verdict != FW_SYNC_UNKNOWN;
    }
    struct fw_arena arena = {0};
    if (!syncs->waits.count)
        fw_page_put(page, FW_STRONG, "No waits for the GPU were found%s.",
                    syncs->presents.count ? " outside presenting" : "");
    else
        fw_page_put(page, FW_STRONG, "The CPU waits for the GPU in %zu place%s%s.",
                    syncs->waits.count, FW_PLURAL(syncs->waits.count),
                    harmful ? fw_arena_printf(&arena, ", %zu harmful", harmful)
                    : judged == syncs->waits.count ? ", none harmful"
                                                   : "");
    if (harmful > 1 && syncs->frames)
        fw_page_put(page, FW_PLAIN, " Without them, %s %s ms a frame instead of %s.",
                    syncs->at_best ? "at best" : "about",
                    fw_format_ms(&arena, syncs->frame_ms * (1 - syncs->gain_share)),
                    fw_format_ms(&arena, syncs->frame_ms));
    fw_page_newline(page);
    fw_arena_release(&arena);
}

void fw_print_syncs(FILE *out, const struct fw_capture *capture, const struct fw_syncs *syncs,
                    size_t top, const char *typed)
{
    struct fw_page page = fw_page_open(out);
    if (capture->detail & FW_HAS_SPANS)
        print_headline(&page, syncs);
    else
        fw_page_line(&page, FW_PLAIN, "This file has no timed calls.");
    print_list(&page, capture, syncs, syncs->waits.items, syncs->waits.count, top);
    print_list(&page, capture, syncs, syncs->presents.items, syncs->presents.count, top);
    const char *missing = fw_syncs_missing(syncs);
    fw_print_missing(&page, NULL, &(fw_sentences){&missing, missing != NULL});
    if (syncs->waits.count && syncs->waits.items[0].longest_frame >= 0)
        fw_print_next(&page, "framewhy frame %s %" PRId64, typed,
                      syncs->waits.items[0].longest_frame);
    else
        fw_print_next(&page, "framewhy %s %s",
                      capture->detail & FW_HAS_GPU_SPANS ? "passes" : "explain", typed);
}

void fw_print_long_waits(struct fw_page *page, const struct fw_syncs *syncs, size_t top)
{
    struct fw_arena arena = {0};
    size_t shown = 0;
    FW_EACH (sync, syncs->waits) {
        if ((top && shown == top) || sync->verdict == FW_SYNC_HARMFUL ||
            !(sync->ms_per_frame >= long_wait_share * syncs->frame_ms))
            continue;
        if (shown++ == 0)
            fw_page_newline(page);
        fw_page_paragraph(page, 0, FW_PLAIN, "%s %s", fw_sync_summary(&arena, sync),
                          fw_sync_reason(&arena, syncs, sync));
    }
    fw_arena_release(&arena);
}
