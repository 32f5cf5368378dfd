#include "record/stacks/names.h"

#include <string.h>

#include "knowledge/calls.h"
#include "support/text/private.h"

enum {
    READABLE_LENGTH = 80,
};

size_t fw_operator_length(const char *name, const char *at)
{
    static const char word[] = "operator";
    if (!fw_starts_with(at, word) || (at > name && at[-1] != ':' && at[-1] != ' '))
        return 0;
    const char *sign = at + strlen(word);
    return strlen(word) + (*sign == ' ' ? 1 : strspn(sign, "<>=-"));
}

void fw_shorten_templates(struct fw_buffer *name)
{
    if (name->length <= READABLE_LENGTH)
        return;
    struct fw_buffer shorter = {0};
    int depth = 0;
    for (const char *at = name->data; *at;) {
        size_t length = fw_operator_length(name->data, at);
        if (!length && *at == '>' && depth)
            depth--;
        if (!depth)
            fw_buffer_append(&shorter, at, length ? length : 1);
        /* In Rust, <Type as Trait> starts a name, and is kept. */
        if (!length && *at == '<' && at > name->data && !depth++)
            fw_buffer_puts(&shorter, "...");
        at += length ? length : 1;
    }
    if (depth)
        fw_buffer_putc(&shorter, '>');
    fw_buffer_release(name);
    *name = shorter;
}

/* Drops "." and resolves "..". */
static void append_parts(struct fw_buffer *path, const char *parts)
{
    while (*parts) {
        size_t length = strcspn(parts, "/");
        const char *last = strrchr(fw_buffer_text(path), '/');
        if (length == 2 && fw_starts_with(parts, "..") && last && strcmp(last, "/..") != 0)
            fw_buffer_truncate(path, (size_t)(last - path->data));
        else if (length > 1 || (length && parts[0] != '.'))
            fw_buffer_printf(path, "/%.*s", (int)length, parts);
        parts += length + (parts[length] == '/');
    }
}

static bool is_from_windows(const char *path)
{
    return path[0] == '\\' || (path[0] && path[1] == ':');
}

void fw_source_path(const char *folder, const char *file, struct fw_buffer *path)
{
    struct fw_buffer whole = {0};
    if (file[0] != '/' && (!folder || folder[0] != '/' || is_from_windows(file))) {
        if (!is_from_windows(file) && folder && is_from_windows(folder))
            fw_buffer_printf(&whole, "%s/", folder);
        fw_buffer_puts(&whole, fw_starts_with(file, "./") ? file + 2 : file);
        if (!is_from_windows(whole.data)) {
            *path = whole;
            return;
        }
    } else {
        if (file[0] != '/')
            append_parts(&whole, folder);
        append_parts(&whole, file);
    }
    fw_hide_private(path, fw_buffer_text(&whole));
    fw_buffer_release(&whole);
}

fw_str fw_intern_source_path(struct fw_strings *strings, const char *folder, const char *file)
{
    struct fw_buffer path = {0};
    fw_source_path(folder, file, &path);
    fw_str id = fw_intern_text(strings, path.data);
    fw_buffer_release(&path);
    return id;
}

enum fw_language fw_language_of_source(const char *file)
{
    return fw_name_matches("*.c", file)                      ? FW_LANGUAGE_C
           : fw_name_matches("*.rs", file)                   ? FW_LANGUAGE_RUST
           : fw_name_matches("*.cpp *.cc *.cxx *.hpp", file) ? FW_LANGUAGE_CPP
                                                             : FW_LANGUAGE_UNKNOWN;
}
