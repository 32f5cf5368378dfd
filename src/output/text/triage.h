/* triage.h: triage's answer, as text. `top` caps the lists of threads and other processes. */
#ifndef FW_OUTPUT_TEXT_TRIAGE_H
#define FW_OUTPUT_TEXT_TRIAGE_H

#include "analyze/triage/triage.h"
#include "output/text/answer.h"

void fw_print_triage(FILE *out, const struct fw_triage *triage, size_t top);
void fw_markdown_triage(FILE *out, const struct fw_triage *triage, size_t top);

#endif
