/* escape.h: keeps users' text from being acted on. */
#ifndef FW_TEXT_ESCAPE_H
#define FW_TEXT_ESCAPE_H

#include "base/arena.h"
#include "base/buffer.h"

/* Appends the text with controls, direction overrides and invalid bytes spelled out, as \x1b. */
void fw_escape_terminal(struct fw_buffer *out, const char *text, bool keep_newlines);

/* The word as it must be typed in a shell: unchanged where that is safe, else quoted. */
const char *fw_shell_word(struct fw_arena *arena, const char *word);

#endif
