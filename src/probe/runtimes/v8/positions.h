/* positions.h: V8 tells no positions for the code of Sparkplug and Maglev, which is where most
 * functions stay. Each piece of that code has a table of them, which is read here. */
#ifndef FW_PROBE_RUNTIMES_V8_POSITIONS_H
#define FW_PROBE_RUNTIMES_V8_POSITIONS_H

#include "probe/runtimes/jit.h"

/* Only notes addresses. */
void fw_v8_positions_find(const struct fw_loaded *module, int version);

/* Puts the number of each position's bytecode in the high half of its source. They must be in
 * order. Returns how many bytecodes there are, or 0 if that cannot be told. */
uint32_t fw_v8_number_bytecodes(const unsigned char *bytecodes, size_t size,
                                struct fw_jit_position *positions, size_t count);

/* Each returns what the caller frees, or NULL. Sparkplug's code follows its bytecodes one by one,
 * and has a position for each. Maglev's has offsets in scripts. */
struct fw_jit_position *fw_v8_sparkplug_positions(uintptr_t code, size_t size, size_t *count);
struct fw_jit_position *fw_v8_maglev_positions(uintptr_t code, size_t size, size_t *count);

#endif
