#include "support/text/encoding.h"

#include <iconv.h>

#include "support/base/memory.h"

enum {
    longest_character = 16 /* In bytes, with its escape sequences or combining marks. */
};

struct fw_decoder {
    iconv_t converter;
    size_t unit_bytes; /* To step over what does not decode, and stay in step. */
};

const char *fw_marked_encoding(struct fw_bytes head, size_t *mark_length)
{
    static const struct {
        struct fw_bytes bytes;
        const char *encoding;
    } marks[] = {
        {{"\xef\xbb\xbf", 3}, FW_UTF8},    {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xfe\xff", 4}, "UTF-32BE"}, {{"\xff\xfe", 2}, "UTF-16LE"},
        {{"\xfe\xff", 2}, "UTF-16BE"},
    };
    *mark_length = 0;
    for (size_t i = 0; i < FW_COUNT_OF(marks); i++) {
        struct fw_bytes mark = marks[i].bytes;
        /* An editor may have added a mark to a file that had one. */
        while (head.length - *mark_length >= mark.length &&
               memcmp(head.data + *mark_length, mark.data, mark.length) == 0)
            *mark_length += mark.length;
        if (*mark_length)
            return marks[i].encoding;
    }
    return NULL;
}

bool fw_encoding_is_utf8(const char *name)
{
    return fw_bytes_is(fw_bytes_of(name), FW_UTF8) || fw_bytes_is(fw_bytes_of(name), "UTF8");
}

bool fw_encoding_check(const char *name, struct fw_error *err)
{
    struct fw_decoder *decoder = name ? fw_decoder_new(name, err) : NULL;
    bool known = decoder || !name;
    fw_decoder_free(decoder);
    return known;
}

/* iconv's errno is of no use: on Windows it belongs to another C library. */
size_t fw_decode_text(struct fw_decoder *decoder, struct fw_bytes bytes, bool last,
                      struct fw_buffer *out)
{
    char *from = (char *)bytes.data;
    size_t left = bytes.length;
    while (left) {
        size_t room = 2 * (left + longest_character);
        char *to = fw_buffer_reserve(out, room);
        iconv(decoder->converter, &from, &left, &to, &room);
        out->length = (size_t)(to - out->data);
        if (room < longest_character)
            continue;
        /* So few may be the start of a character. */
        if (left <= (last ? decoder->unit_bytes : longest_character))
            break;
        fw_buffer_putc(out, (char)(decoder->unit_bytes == 1 && *from & 0x80 ? *from : '\xff'));
        from += decoder->unit_bytes;
        left -= decoder->unit_bytes;
    }
    return bytes.length - left;
}

struct fw_decoder *fw_decoder_new(const char *encoding, struct fw_error *err)
{
    /* To iconv, no name means the locale's, and a slash begins options that drop bytes. */
    iconv_t none = (iconv_t)-1; // NOLINT(performance-no-int-to-ptr)
    iconv_t converter = *encoding && !strchr(encoding, '/') ? iconv_open(FW_UTF8, encoding) : none;
    if (converter == none) {
        fw_fail(err,
                "\"%.80s\" is not a known encoding. --encoding takes iconv's names, such as UTF-8, "
                "UTF-16LE, windows-1252 or CP932",
                encoding);
        return NULL;
    }
    struct fw_decoder *decoder = fw_alloc(1, sizeof *decoder);
    *decoder = (struct fw_decoder){converter, 1};
    /* Four zero bytes are four characters, two or one. */
    struct fw_buffer zeros = {0};
    fw_decode_text(decoder, (struct fw_bytes){"\0\0\0\0", 4}, true, &zeros);
    decoder->unit_bytes = zeros.length == 1 || zeros.length == 2 ? 4 / zeros.length : 1;
    fw_buffer_release(&zeros);
    return decoder;
}

void fw_decoder_free(struct fw_decoder *decoder)
{
    if (decoder)
        iconv_close(decoder->converter);
    free(decoder);
}
