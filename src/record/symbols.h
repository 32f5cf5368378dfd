/* symbols.h: the functions and source lines at an address of one module. */
#ifndef FW_RECORD_SYMBOLS_H
#define FW_RECORD_SYMBOLS_H

#include "record/modules.h"

struct fw_symbols;
typedef FW_ARRAY(struct fw_stack_frame) fw_frame_list;

/* Appends one frame for the function and one for each function inlined there, outermost first, and
 * without their callers. */
void fw_symbols_describe(struct fw_module *module, uint64_t address, struct fw_strings *strings,
                         fw_frame_list *frames);
void fw_symbols_free(struct fw_symbols *symbols); /* Accepts NULL. */

#endif
