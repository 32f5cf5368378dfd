#include "analyze/finding.h"

const char *fw_severity_name(enum fw_severity severity)
{
    static const char *const names[] = {"info", "medium", "high"};
    return names[severity];
}

static int most_severe_first(const void *left, const void *right)
{
    const struct fw_finding *a = left, *b = right;
    return FW_COMPARE(b->severity, a->severity);
}

void fw_findings_sort(struct fw_findings *findings)
{
    FW_SORT(*findings, most_severe_first);
}
