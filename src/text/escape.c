#include "text/escape.h"

#include <string.h>

#include "base/utf8.h"

static bool reorders_text(uint32_t character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void fw_escape_terminal(struct fw_buffer *out, const char *text, bool keep_newlines)
{
    for (size_t left = strlen(text); left;) {
        uint32_t character;
        size_t bytes = fw_utf8_decode(text, left, &character);
        bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
        if (!bytes || (control && !(keep_newlines && character == '\n')))
            fw_buffer_printf(out, "\\x%02x", (unsigned)character);
        else if (reorders_text(character))
            fw_buffer_printf(out, "\\u%04x", (unsigned)character);
        else
            fw_buffer_append(out, text, bytes);
        bytes += !bytes;
        text += bytes;
        left -= bytes;
    }
}

const char *fw_shell_word(struct fw_arena *arena, const char *word)
{
#ifdef _WIN32
    const char quote = '"', *quoted_quote = "\\\"", *special = " \t\"&|<>^()%!;,'`$";
#else
    const char quote = '\'', *quoted_quote = "'\\''", *special = " \t\n\"'\\&|<>(){}[]*?!;#~`$";
#endif
    if (*word && !strpbrk(word, special))
        return word;
    struct fw_buffer text = {0};
    fw_buffer_putc(&text, quote);
    for (; *word; word++) {
        if (*word == quote)
            fw_buffer_puts(&text, quoted_quote);
        else
            fw_buffer_putc(&text, *word);
    }
    fw_buffer_putc(&text, quote);
    const char *result = fw_arena_text(arena, text.data, text.length);
    fw_buffer_release(&text);
    return result;
}
