#include "output/text/cause.h"

#include "output/wording/cause.h"

void fw_print_cause(struct fw_page *page, int indent, const struct fw_analysis *analysis,
                    const struct fw_cause *cause)
{
    bool guessed = cause->inferred && cause->kind != FW_CAUSE_UNEXPLAINED;
    fw_page_paragraph(page, indent, FW_PLAIN, "%s%s", guessed ? "(Inferred) " : "",
                      fw_cause_evidence(analysis, cause));
    const char *waited = fw_short_location(fw_cause_wait_location(analysis, cause));
    if (cause->site.function || cause->site.location)
        fw_page_paragraph(page, indent, FW_CODE, "at %s%s%s",
                          fw_format_site(analysis->arena, cause->site),
                          waited ? ", awaited at " : "", waited ? waited : "");
    else if (waited)
        fw_page_paragraph(page, indent, FW_CODE, "awaited at %s", waited);
    if (cause->fix)
        fw_page_paragraph(page, indent, FW_GOOD, "Fix: %s", cause->fix);
}
