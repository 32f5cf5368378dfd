/* diff.h: a comparison, as JSON. `top` caps all kinds of change together. */
#ifndef FW_OUTPUT_JSON_DIFF_H
#define FW_OUTPUT_JSON_DIFF_H

#include "analyze/compare/comparison.h"
#include "output/json/answer.h"

void fw_json_diff(FILE *out, const struct fw_comparison *comparison, size_t top);
/* Writes its members into an open answer. */
void fw_answer_diff(struct fw_answer *answer, const struct fw_comparison *comparison, size_t top);
void fw_json_comparison_warnings(struct fw_json *json, const fw_input_warnings *of_inputs,
                                 const struct fw_findings *own);

#endif
