#include "output/text/answer.h"

void fw_print_findings(struct fw_page *page, const struct fw_findings *findings, size_t top)
{
    static const enum fw_style styles[] = {
        [FW_SEVERITY_INFO] = FW_FAINT, [FW_SEVERITY_MEDIUM] = FW_WARN, [FW_SEVERITY_HIGH] = FW_BAD};
    size_t shown = fw_top(findings->count, top);
    if (shown)
        fw_page_newline(page);
    for (size_t i = 0; i < shown; i++) {
        const struct fw_finding *finding = &findings->items[i];
        fw_page_put(page, styles[finding->severity], "%s: ", finding->tag);
        fw_page_paragraph(page, 2, FW_PLAIN, "%s", finding->message);
        if (finding->evidence)
            fw_page_paragraph(page, 2, FW_FAINT, "%s", finding->evidence);
        if (finding->fix)
            fw_page_paragraph(page, 2, FW_GOOD, "Fix: %s", finding->fix);
    }
    fw_print_omitted(page, shown, findings->count);
}

void fw_print_missing(struct fw_page *page, const struct fw_capture *capture,
                      const fw_sentences *more)
{
    fw_sentences all = fw_all_missing(capture, more);
    if (all.count)
        fw_page_newline(page);
    FW_EACH (sentence, all) {
        fw_page_put(page, FW_FAINT, "Missing: ");
        fw_page_paragraph(page, 2, FW_PLAIN, "%s", *sentence);
    }
    FW_RELEASE(all);
}

void fw_print_omitted(struct fw_page *page, size_t shown, size_t total)
{
    if (shown < total)
        fw_page_line(page, FW_FAINT, "  … and %zu more (--top 0 lists all)", total - shown);
}

void fw_print_next(struct fw_page *page, const char *format, ...)
{
    struct fw_buffer command = {0};
    va_list args;
    va_start(args, format);
    fw_buffer_vprintf(&command, format, args);
    va_end(args);
    if (!page->column)
        fw_page_newline(page);
    fw_page_put(page, FW_PLAIN, "Next: ");
    fw_page_line(page, FW_CODE, "%s", fw_buffer_text(&command));
    fw_buffer_release(&command);
}
