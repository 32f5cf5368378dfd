#include "support/text/input.h"

#include "support/base/limits.h"
#include "support/base/memory.h"
#include "support/base/utf8.h"
#include "support/os/file.h"
#include "support/os/filesystem.h"
#include "support/text/decompress.h"
#include "support/text/encoding.h"

/* Small enough to stay in the processor's cache between the copy and the parse. */
enum {
    chunk_bytes = 128 * 1024
};

/* Bytes go from the file through `packed` (if compressed) and `coded` (if not UTF-8) to `window`.
 */
struct fw_input {
    char *path;
    struct fw_file *file; /* NULL when reading `memory`. */
    struct fw_bytes memory;
    uint64_t stored_bytes, unpacked_bytes;
    bool seekable;
    uint64_t part_end; /* Not 0 for a part of another input. */
    struct fw_progress progress;

    struct fw_decompressor *decompressor;
    struct fw_buffer packed;
    struct fw_bytes unpacking; /* What is left of `packed`. */
    char *encoding;            /* NULL until it is known to be text. */
    struct fw_decoder *decoder;
    struct fw_buffer coded;
    size_t unchecked; /* At the window's end: not yet seen to be UTF-8. */
    bool undecoded;
    bool returns_end_lines; /* As spreadsheets on a Mac write them. */

    struct fw_buffer window;
    size_t position;
    bool ended, cut_off;

    struct fw_buffer head, line;
    uint64_t line_number;
    char *temporary_path;
};

/* Appends a chunk, or less at the end. */
static bool read_stored(struct fw_input *in, struct fw_buffer *out, struct fw_error *err)
{
    char *room = fw_buffer_reserve(out, chunk_bytes);
    size_t got = in->memory.length < chunk_bytes ? in->memory.length : chunk_bytes;
    if (in->file) {
        uint64_t left = in->part_end ? in->part_end - in->stored_bytes : chunk_bytes;
        size_t size = left < chunk_bytes ? (size_t)left : chunk_bytes;
        if (!(in->seekable
                  ? fw_file_read_at(in->file, (int64_t)in->stored_bytes, room, size, &got, err)
                  : fw_file_read(in->file, room, size, &got, err)))
            return false;
    } else if (got) {
        memcpy(room, in->memory.data, got);
        in->memory = fw_bytes_from(in->memory, got);
    }
    out->length += got;
    in->stored_bytes += got;
    if (in->progress.report)
        in->progress.report(in->progress.context, in->stored_bytes,
                            in->part_end   ? in->part_end
                            : in->seekable ? (uint64_t)fw_file_size(in->file)
                                           : 0);
    return true;
}

static bool check_ratio(const struct fw_input *in, struct fw_error *err)
{
    if (in->unpacked_bytes <= FW_DECOMPRESSION_GRACE_BYTES ||
        in->unpacked_bytes / FW_MAX_DECOMPRESSION_RATIO <= in->stored_bytes - in->unpacking.length)
        return true;
    return fw_fail_at(err, in->path, 0,
                      "unpacks to more than %d times its size, which no capture does; if you trust "
                      "it, decompress it first",
                      FW_MAX_DECOMPRESSION_RATIO);
}

/* Appends at least a byte, or nothing at the end. */
static bool read_unpacked(struct fw_input *in, struct fw_buffer *out, struct fw_error *err)
{
    if (!in->decompressor)
        return read_stored(in, out, err);
    for (;;) {
        if (!in->unpacking.length) {
            in->packed.length = 0;
            if (!read_stored(in, &in->packed, err))
                return false;
            in->unpacking = (struct fw_bytes){in->packed.data, in->packed.length};
        }
        size_t written;
        const char *fault =
            fw_decompress(in->decompressor, &in->unpacking, fw_buffer_reserve(out, chunk_bytes),
                          chunk_bytes, &written);
        if (fault)
            return fw_fail_at(err, in->path, 0, "cannot be decompressed: %s", fault);
        out->length += written;
        in->unpacked_bytes += written;
        if (written)
            return check_ratio(in, err);
        if (!in->packed.length) {
            in->cut_off = !fw_decompressor_complete(in->decompressor);
            return true;
        }
    }
}

static void discard_front(struct fw_buffer *buffer, size_t length)
{
    if (!length)
        return;
    buffer->length -= length;
    memmove(buffer->data, buffer->data + length, buffer->length);
}

static void decode(struct fw_input *in)
{
    struct fw_bytes bytes = {in->coded.data, in->coded.length};
    discard_front(&in->coded, fw_decode_text(in->decoder, bytes, in->ended, &in->window));
}

/* A character may be split between chunks. One that the end cuts off is no fault of the encoding.
 */
static void check_text(struct fw_input *in, size_t added)
{
    enum {
        longest_character = 4
    };
    if (!in->encoding || in->undecoded)
        return;
    size_t length = in->unchecked + added;
    const char *text = in->window.data + in->window.length - length;
    in->unchecked = length - fw_utf8_valid_length(text, length);
    in->undecoded = in->unchecked >= longest_character;
    for (size_t i = 1; i < in->unchecked && !in->undecoded; i++)
        in->undecoded = !(text[length - i] & 0x80);
}

static void replace_returns(struct fw_input *in, size_t from)
{
    for (size_t i = from; in->returns_end_lines && i < in->window.length; i++)
        if (in->window.data[i] == '\r')
            in->window.data[i] = '\n';
}

static bool extend_window(struct fw_input *in, struct fw_error *err)
{
    struct fw_buffer *out = in->decoder ? &in->coded : &in->window;
    size_t before = out->length, window_before = in->window.length;
    if (!read_unpacked(in, out, err))
        return false;
    in->ended = out->length == before;
    if (in->decoder)
        decode(in);
    check_text(in, in->window.length - window_before);
    replace_returns(in, window_before);
    return true;
}

static struct fw_bytes unread(const struct fw_input *in)
{
    return (struct fw_bytes){in->window.data + in->position, in->window.length - in->position};
}

static void pad(struct fw_buffer *buffer)
{
    memset(fw_buffer_reserve(buffer, FW_INPUT_PADDING), 0, FW_INPUT_PADDING);
}

/* Where the bytes start that the window must keep. */
static size_t first_needed(const struct fw_input *in)
{
    size_t checked = in->window.length - (in->undecoded ? 0 : in->unchecked);
    return in->position < checked ? in->position : checked;
}

bool fw_input_peek(struct fw_input *in, size_t at_least, struct fw_bytes *bytes,
                   struct fw_error *err)
{
    while (in->window.length - in->position < at_least && !in->ended) {
        size_t spent = first_needed(in);
        discard_front(&in->window, spent);
        in->position -= spent;
        if (!extend_window(in, err))
            return false;
        pad(&in->window);
    }
    *bytes = unread(in);
    return true;
}

void fw_input_skip(struct fw_input *in, size_t length)
{
    in->position += length;
}

static void swap_buffers(struct fw_buffer *a, struct fw_buffer *b)
{
    struct fw_buffer first = *a;
    *a = *b;
    *b = first;
}

static bool take_head(struct fw_input *in, struct fw_error *err)
{
    struct fw_bytes head;
    pad(&in->window);
    if (!fw_input_peek(in, FW_INPUT_HEAD_BYTES, &head, err))
        return false;
    head.length = head.length < FW_INPUT_HEAD_BYTES ? head.length : FW_INPUT_HEAD_BYTES;
    in->returns_end_lines |= head.length > 1 && !memchr(head.data, '\n', head.length - 1) &&
                             memchr(head.data, '\r', head.length - 2) &&
                             !memchr(head.data, '\0', head.length);
    replace_returns(in, 0);
    in->head.length = 0;
    fw_buffer_append(&in->head, head.data, head.length);
    return true;
}

bool fw_input_as_text(struct fw_input *in, const char *encoding, struct fw_error *err)
{
    if (in->encoding)
        return true;
    in->encoding = fw_strdup(encoding ? encoding : FW_UTF8);
    if (!fw_encoding_is_utf8(in->encoding)) {
        if (!(in->decoder = fw_decoder_new(encoding, err)))
            return false;
        swap_buffers(&in->window, &in->coded);
        fw_buffer_reserve(&in->window, 0);
        decode(in);
    }
    check_text(in, in->window.length);
    return take_head(in, err);
}

const char *fw_input_undecoded(const struct fw_input *in)
{
    return in->undecoded ? in->encoding : NULL;
}

static bool detect_layers(struct fw_input *in, struct fw_error *err)
{
    if (!read_stored(in, &in->window, err))
        return false;
    in->decompressor = fw_decompressor_new(unread(in));
    if (in->decompressor) {
        in->unpacking = unread(in);
        swap_buffers(&in->window, &in->packed);
        fw_buffer_reserve(&in->window, 0);
    }
    struct fw_bytes head;
    if (!fw_input_peek(in, FW_INPUT_HEAD_BYTES, &head, err))
        return false;
    size_t mark_length;
    const char *marked = fw_marked_encoding(head, &mark_length);
    discard_front(&in->window, mark_length);
    return marked ? fw_input_as_text(in, marked, err) : take_head(in, err);
}

static struct fw_input *start(struct fw_input source, const char *name, struct fw_error *err)
{
    struct fw_input *in = fw_alloc(1, sizeof *in);
    *in = source;
    in->path = fw_strdup(name);
    if (detect_layers(in, err))
        return in;
    fw_input_close(in);
    return NULL;
}

struct fw_input *fw_input_open(const char *path, struct fw_error *err)
{
    struct fw_file *file = fw_file_open(path, err);
    if (!file)
        return NULL;
    bool piped = strcmp(path, "-") == 0;
    return start((struct fw_input){.file = file, .seekable = !piped && fw_file_size(file) >= 0},
                 piped ? "standard input" : path, err);
}

struct fw_input *fw_input_open_memory(const char *name, const void *bytes, size_t length,
                                      struct fw_error *err)
{
    return start((struct fw_input){.memory = {bytes, length}}, name, err);
}

bool fw_input_unread_range(const struct fw_input *in, uint64_t *from, uint64_t *to)
{
    if (!in->seekable || in->decompressor || in->decoder || in->returns_end_lines)
        return false;
    *from = in->stored_bytes - unread(in).length;
    *to = (uint64_t)fw_file_size(in->file);
    return *from < *to;
}

struct fw_input *fw_input_open_part(const struct fw_input *in, uint64_t from, uint64_t to)
{
    struct fw_input *part = fw_alloc(1, sizeof *part);
    *part = (struct fw_input){.path = fw_strdup(in->path),
                              .file = in->file,
                              .stored_bytes = from,
                              .seekable = true,
                              .part_end = to,
                              .encoding = fw_strdup(FW_UTF8)};
    /* The part that comes next stands for the progress of all. */
    if (from <= in->stored_bytes)
        part->progress = in->progress;
    pad(&part->window);
    return part;
}

void fw_input_pass_part(struct fw_input *in, const struct fw_input *part)
{
    in->stored_bytes = part->part_end;
    in->undecoded |= part->undecoded;
    in->window.length = in->position = in->unchecked = 0;
    in->ended = false;
    pad(&in->window);
}

void fw_input_close(struct fw_input *in)
{
    if (!in)
        return;
    if (in->temporary_path)
        fw_remove(in->temporary_path);
    free(in->temporary_path);
    if (!in->part_end)
        fw_file_close(in->file);
    fw_decompressor_free(in->decompressor);
    fw_buffer_release(&in->packed);
    free(in->encoding);
    fw_decoder_free(in->decoder);
    fw_buffer_release(&in->coded);
    fw_buffer_release(&in->window);
    fw_buffer_release(&in->head);
    fw_buffer_release(&in->line);
    free(in->path);
    free(in);
}

void fw_input_watch(struct fw_input *in, struct fw_progress progress)
{
    in->progress = progress;
}

const char *fw_input_path(const struct fw_input *in)
{
    return in->path;
}

struct fw_bytes fw_input_head(const struct fw_input *in)
{
    return (struct fw_bytes){in->head.data, in->head.length};
}

bool fw_input_cut_off(const struct fw_input *in)
{
    return in->cut_off;
}

enum fw_step fw_input_line(struct fw_input *in, struct fw_line *line, struct fw_error *err)
{
    struct fw_bytes bytes = {0}, text;
    bool ended = false;
    for (size_t searched = 0; !ended; searched = bytes.length) {
        if (searched > FW_MAX_LINE_BYTES) {
            fw_fail_at(err, in->path, in->line_number + 1, "the line is longer than %d MiB",
                       FW_MAX_LINE_BYTES >> 20);
            return FW_STEP_ERROR;
        }
        if (!fw_input_peek(in, searched + 1, &bytes, err))
            return FW_STEP_ERROR;
        if (bytes.length == searched)
            break;
        ended = memchr(bytes.data + searched, '\n', bytes.length - searched) != NULL;
    }
    struct fw_bytes rest = bytes;
    if (!fw_bytes_next_line(&rest, &text))
        return FW_STEP_END;
    fw_input_skip(in, bytes.length - rest.length);
    in->line.length = 0;
    fw_utf8_spell(&in->line, text.data, text.length);
    *line = (struct fw_line){in->line.data, in->line.length, ++in->line_number, ended};
    return FW_STEP_ROW;
}

static bool copy_rest(struct fw_input *in, FILE *out, struct fw_error *err)
{
    struct fw_bytes bytes;
    while (fw_input_peek(in, 1, &bytes, err)) {
        if (fwrite(bytes.data, 1, bytes.length, out) != bytes.length || fflush(out) != 0)
            return fw_fail_at(err, in->path, 0,
                              "cannot be copied to %s; is the temporary folder full?",
                              in->temporary_path);
        if (!bytes.length)
            return true;
        fw_input_skip(in, bytes.length);
    }
    return false;
}

const char *fw_input_file(struct fw_input *in, struct fw_error *err)
{
    if (in->seekable && !in->decompressor)
        return in->path;
    if (in->temporary_path)
        return in->temporary_path;
    in->temporary_path = fw_temporary_file(err);
    FILE *out = in->temporary_path ? fw_file_stream(in->temporary_path, "w", err) : NULL;
    if (!out)
        return NULL;
    bool copied = copy_rest(in, out, err);
    fclose(out);
    return copied ? in->temporary_path : NULL;
}
