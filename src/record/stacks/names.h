/* names.h: function names and source paths, as captures hold them. */
#ifndef FW_RECORD_STACKS_NAMES_H
#define FW_RECORD_STACKS_NAMES_H

#include <string.h>

#include "model/stacks.h"
#include "support/base/buffer.h"

static inline bool fw_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Fills the empty `name`, without the result type or parameters, and returns its language. Unknown
 * if the symbol is not a C++ or Rust one. It uses SIGVTALRM, so the process must have one thread.
 */
enum fw_language fw_demangle(const char *symbol, struct fw_buffer *name);
/* The length of "operator<<" and its like, whose brackets do not pair; else 0. */
size_t fw_operator_length(const char *name, const char *at);
/* Leaves out the template arguments of a name that is too long to read. */
void fw_shorten_templates(struct fw_buffer *name);

/* Fills the empty `path` with `file` as seen from `folder`, which may be NULL. A home folder is
 * written ~, so that the path does not name the user. */
void fw_source_path(const char *folder, const char *file, struct fw_buffer *path);
fw_str fw_intern_source_path(struct fw_strings *strings, const char *folder, const char *file);
enum fw_language fw_language_of_source(const char *file); /* By its extension. */

#endif
