/* separators.h: the cell parser takes either sign as the decimal mark, so a table that a
 * spreadsheet saved with thousands separators must be refused before it is read. */
#ifndef FW_GPUTRACE_SEPARATORS_H
#define FW_GPUTRACE_SEPARATORS_H

#include "gputrace/sheet.h"

/* Judges a table of numbers by its start, middle and end. Succeeds where the table is absent. */
bool fw_gt_refuse_separators(const struct fw_gt_sheet *sheet, struct fw_error *err);

#endif
