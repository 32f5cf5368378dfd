#include "output/text/frame_detail.h"

#include <inttypes.h>

#include "analyze/frames/frame_stats.h"
#include "output/text/cause.h"
#include "output/text/events.h"
#include "output/wording/cause.h"

enum {
    shown_kinds = 5,
    shown_threads = 4,
    shown_stack_frames = 8
};

static void print_heading(struct fw_page *page, const struct fw_analysis *analysis,
                          const struct fw_frame_detail *detail)
{
    struct fw_arena *arena = analysis->arena;
    struct fw_frame_row row = fw_frame_row(analysis->capture, detail->frame);
    fw_page_put(page, FW_STRONG, "Frame %" PRId64, row.number);
    fw_page_put(page, FW_PLAIN, " at %.3f s: %s ms (usually %s)", row.start_s,
                fw_format_ms(arena, row.ms), fw_format_ms(arena, detail->expected_ms));
    if (detail->is_stutter || detail->in_stretch)
        fw_page_put(page, FW_BAD, detail->is_stutter ? ", a stutter" : ", in a slow stretch");
    if (!isnan(row.cpu_ms))
        fw_page_put(page, FW_PLAIN, "   CPU %s ms", fw_format_ms(arena, row.cpu_ms));
    if (!isnan(row.gpu_ms))
        fw_page_put(page, FW_PLAIN, "   GPU %s ms", fw_format_ms(arena, row.gpu_ms));
    fw_page_newline(page);
}

static void print_callers(struct fw_page *page, const struct fw_analysis *analysis, fw_stack stack)
{
    stack = fw_user_frame(analysis, stack);
    for (int shown = 0; stack && shown < shown_stack_frames; shown++) {
        stack = fw_user_frame(analysis, fw_stack_top(&analysis->capture->stacks, stack)->caller);
        if (stack)
            fw_page_paragraph(page, 2, FW_FAINT, "from %s",
                              fw_format_site(analysis->arena, fw_site_of(analysis, stack)));
    }
}

static void print_kinds(struct fw_page *page, const struct fw_analysis *analysis,
                        const struct fw_frame_detail *detail, bool waits)
{
    struct fw_buffer text = {0};
    size_t shown = 0;
    FW_EACH (time, detail->by_kind)
        if (time->waits == waits && time->ms >= 0.005 && shown < shown_kinds)
            fw_buffer_printf(&text, "%s%s %s ms", shown++ ? ", " : "", time->kind,
                             fw_format_ms(analysis->arena, time->ms));
    if (shown) {
        fw_page_put(page, FW_STRONG, waits ? "Presenting thread's waits: " : "Work, all threads: ");
        fw_page_paragraph(page, 2, FW_PLAIN, "%s", fw_buffer_text(&text));
    }
    fw_buffer_release(&text);
}

static void print_threads(struct fw_page *page, const struct fw_analysis *analysis,
                          const struct fw_frame_detail *detail)
{
    struct fw_buffer text = {0};
    for (size_t i = 0; i < detail->threads.count && i < shown_threads; i++) {
        const struct fw_busy_thread *load = &detail->threads.items[i];
        fw_buffer_printf(&text, i ? "%s%s %s ms" : "%s%s, busy %s ms",
                         i == 0   ? ""
                         : i == 1 ? "; then "
                                  : ", ",
                         fw_thread_name(analysis->capture, analysis->arena, load->thread),
                         fw_format_ms(analysis->arena, load->busy_ms));
    }
    fw_page_put(page, FW_STRONG, "Long pole: ");
    fw_page_paragraph(page, 2, FW_PLAIN, "%s", fw_buffer_text(&text));
    fw_buffer_release(&text);
}

void fw_print_frame(FILE *out, const struct fw_analysis *analysis,
                    const struct fw_frame_detail *detail, const char *typed)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_page page = fw_page_open(out);
    print_heading(&page, analysis, detail);
    if (detail->has_cause) {
        struct fw_cause cause = detail->cause;
        cause.fix = NULL;
        fw_page_newline(&page);
        fw_page_line(&page, FW_STRONG, "Cause: %s", fw_cause_title(cause.kind));
        fw_print_cause(&page, 2, analysis, &cause);
        print_callers(&page, analysis, cause.stack);
        if (detail->cause.fix)
            fw_page_paragraph(&page, 2, FW_GOOD, "Fix: %s", detail->cause.fix);
    }
    if (detail->threads.count) {
        fw_page_newline(&page);
        print_kinds(&page, analysis, detail, false);
        print_kinds(&page, analysis, detail, true);
        print_threads(&page, analysis, detail);
    }
    if (detail->events.total) {
        fw_page_newline(&page);
        fw_print_event_table(&page, analysis, &detail->events);
    }
    if (!detail->threads.count) {
        fw_print_missing(&page, capture, NULL);
        fw_print_next(&page, "framewhy frames %s --stutters", typed);
        return;
    }
    int64_t number = fw_frame_number(&capture->frames, detail->frame);
    fw_print_next(&page,
                  "framewhy hot %s --frame %" PRId64 "  |  framewhy events %s --frame %" PRId64,
                  typed, number, typed, number);
}
