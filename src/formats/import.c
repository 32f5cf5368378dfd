#include "formats/import.h"

#include "formats/closed_formats.h"
#include "formats/own_code.h"
#include "support/base/buffer.h"
#include "support/base/suggest.h"
#include "support/base/utf8.h"
#include "support/os/filesystem.h"
#include "support/text/encoding.h"

static const struct fw_importer *listed_importer(size_t index)
{
    for (const struct fw_importer *const *importer = fw_importers; *importer; importer++)
        if ((*importer)->summary && index-- == 0)
            return *importer;
    return NULL;
}

const char *fw_import_format_name(size_t index)
{
    const struct fw_importer *importer = listed_importer(index);
    return importer ? importer->name : NULL;
}

static void append_formats(struct fw_error *err)
{
    struct fw_buffer list = {0};
    const struct fw_importer *importer;
    for (size_t i = 0; (importer = listed_importer(i)); i++)
        fw_buffer_printf(&list, "\n  %-12s %s", importer->name, importer->summary);
    fw_fail(err, "%s The formats are:%s", err->message, fw_buffer_text(&list));
    fw_buffer_release(&list);
}

static const struct fw_importer *find_by_name(const char *name, struct fw_error *err)
{
    struct fw_suggestion suggestion = {.typed = name};
    const struct fw_importer *importer;
    for (size_t i = 0; (importer = listed_importer(i)); i++) {
        if (fw_bytes_is(fw_bytes_of(name), importer->name))
            return importer;
        fw_suggestion_offer(&suggestion, importer->name);
    }
    fw_fail(err, "\"%.80s\" is not an input format.", name);
    if (suggestion.best)
        fw_fail(err, "%s Did you mean %s?", err->message, suggestion.best);
    else
        append_formats(err);
    return NULL;
}

/* What people pass by mistake, by its first bytes. */
static const char *mistaken_file(struct fw_bytes head)
{
    static const char *const signs[][2] = {
        {"PK\x03\x04", "a ZIP archive or a spreadsheet workbook: unpack it, or save it as CSV"},
        {"\xd0\xcf\x11\xe0", "a spreadsheet workbook: save it as CSV"},
        {"7z\xbc\xaf", "a 7-Zip archive: unpack it first"},
        {"Rar!\x1a", "a RAR archive: unpack it first"},
        {"\xfd\x37zXZ", "compressed with xz: unpack it first (gzip and zstd are read as they are)"},
        {"BZh9", "compressed with bzip2: unpack it first (gzip and zstd are read as they are)"},
        {"\x1f\x8b\x08", "compressed twice: unpack it once first"},
        {"\177ELF", "a program: record it with `framewhy run -- PROGRAM`"},
        {"<!DOCTYPE html", "a web page, not a capture; if it is a download, fetch the raw file"},
        {"version https://git-lfs", "a Git LFS pointer: fetch the file with `git lfs pull`"},
    };
    for (size_t i = 0; i < FW_COUNT_OF(signs); i++)
        if (fw_bytes_starts(fw_bytes_trim(head), signs[i][0]))
            return signs[i][1];
    return NULL;
}

static bool probe_as(const struct fw_importer *importer, struct fw_bytes head, const char *encoding)
{
    if (!importer->probe || importer->is_binary || !encoding)
        return importer->probe && importer->probe(head);
    struct fw_error ignored = {0}; /* The reading proper meets it again. */
    struct fw_input *copy = fw_input_open_memory("", head.data, head.length, &ignored);
    bool found =
        copy && fw_input_as_text(copy, encoding, &ignored) && importer->probe(fw_input_head(copy));
    fw_input_close(copy);
    return found;
}

/* Among all the entries, or those with that name. Most encodings leave ASCII as it is, so the
 * bytes are decoded only for a second round. */
static const struct fw_importer *probe_all(struct fw_bytes head, const char *name,
                                           const char *encoding)
{
    for (int decoded = 0; decoded < 2; decoded++)
        for (const struct fw_importer *const *entry = fw_importers; *entry; entry++) {
            const char *used = !decoded ? NULL : encoding ? encoding : (*entry)->encoding;
            if ((!name || strcmp(name, (*entry)->name) == 0) && (used || !decoded) &&
                probe_as(*entry, head, used))
                return *entry;
        }
    return NULL;
}

static bool is_utf8_text(struct fw_bytes head)
{
    /* The head may end inside a character. */
    return fw_utf8_valid_length(head.data, head.length) + 3 >= head.length &&
           !memchr(head.data, '\0', head.length);
}

static const struct fw_importer *
find_by_content(struct fw_input *in, const struct fw_import_options *options, struct fw_error *err)
{
    struct fw_bytes head = fw_input_head(in);
    const char *path = fw_input_path(in);
    const struct fw_importer *found = probe_all(head, NULL, options->encoding);
    if (found)
        return found;
    if (head.length && fw_is_named_like_closed_format(path, head))
        return &fw_importer_closed_formats;

    const char *tool = options->recognise_triage ? options->recognise_triage(head) : NULL;
    if (!fw_bytes_trim(head).length) {
        fw_fail_at(err, path, 0, fw_input_cut_off(in) ? "is cut off before any data" : "is empty");
    } else if (tool) {
        fw_fail_at(err, path, 0, "holds no frames: it is %s. Pass it to `framewhy triage`.", tool);
    } else if (mistaken_file(head)) {
        fw_fail_at(err, path, 0, "is %s", mistaken_file(head));
    } else {
        fw_fail_at(err, path, 0, "is in no format that framewhy reads.%s",
                   is_utf8_text(head) ? "" : " If it is text, name its encoding with --encoding.");
        append_formats(err);
    }
    return NULL;
}

static struct fw_capture *finish(struct fw_capture *capture, bool ok)
{
    if (!ok) {
        fw_capture_free(capture);
        return NULL;
    }
    fw_find_own_code(capture);
    fw_capture_finish(capture);
    return capture;
}

/* Detail that loads on demand may come from the input's temporary copy. */
struct held_input {
    struct fw_detail_source source;
    struct fw_input *in;
};

static bool load_held(void *context, unsigned lane, int64_t from_ns, int64_t to_ns,
                      struct fw_timeline *out, struct fw_error *err)
{
    const struct held_input *held = context;
    return held->source.load(held->source.context, lane, from_ns, to_ns, out, err);
}

static void close_held(void *context)
{
    struct held_input *held = context;
    if (held->source.close)
        held->source.close(held->source.context);
    fw_input_close(held->in);
    free(held);
}

static const struct fw_importer *
choose_importer(struct fw_input *in, const struct fw_import_options *options, struct fw_error *err)
{
    if (!options->format)
        return find_by_content(in, options, err);
    const struct fw_importer *named = find_by_name(options->format, err);
    /* A format has an entry for each encoding that its tool writes. */
    const struct fw_importer *entry =
        named ? probe_all(fw_input_head(in), named->name, options->encoding) : NULL;
    return entry ? entry : named;
}

static void tell_of_encoding(const struct fw_input *in, const struct fw_importer *importer,
                             const struct fw_import_options *options, struct fw_capture *capture,
                             struct fw_error *err)
{
    const char *path = fw_input_path(in), *encoding = fw_input_undecoded(in);
    if (importer->is_binary && options->encoding)
        fw_capture_add_warning(capture, FW_WARNING_NO_EFFECT,
                               "%s is not text, so --encoding has no effect.", path);
    else if (encoding && !err->status)
        fw_capture_add_warning(capture, FW_WARNING_ENCODING, FW_UNDECODED_WARNING, path, encoding);
    else if (encoding)
        fw_fail(err, "%s\nIt has bytes that are not text in %s: name its encoding with --encoding.",
                err->message, encoding);
}

struct fw_capture *fw_import_input(struct fw_input *in, const struct fw_import_options *options,
                                   struct fw_error *err)
{
    const struct fw_importer *importer = choose_importer(in, options, err);
    if (!importer ||
        (!importer->is_binary &&
         !fw_input_as_text(in, options->encoding ? options->encoding : importer->encoding, err))) {
        fw_input_close(in);
        return NULL;
    }
    fw_input_watch(in, options->progress);
    struct fw_capture *capture = fw_capture_new();
    capture->format = importer->name;
    bool ok = importer->read
                  ? importer->read(in, options, capture, err)
                  : fw_fail_at(err, fw_input_path(in), 0, "%s takes a folder", importer->name);
    tell_of_encoding(in, importer, options, capture, err);
    if (fw_input_cut_off(in))
        fw_capture_add_warning(capture, FW_WARNING_CUT_OFF,
                               "%s: the compressed data is cut off; read up to there.",
                               fw_input_path(in));
    if (capture->source.load) {
        struct held_input *held = fw_alloc(1, sizeof *held);
        *held = (struct held_input){capture->source, in};
        capture->source = (struct fw_detail_source){load_held, close_held, held};
    } else {
        fw_input_close(in);
    }
    return finish(capture, ok);
}

/* For a folder, or a file that stands for one. NULL if no format knows it. */
static const struct fw_importer *find_by_folder(const char *path)
{
    for (const struct fw_importer *const *importer = fw_importers; *importer; importer++)
        if ((*importer)->probe_folder && (*importer)->probe_folder(path))
            return *importer;
    return NULL;
}

static struct fw_capture *import_folder(const char *path, const struct fw_import_options *options,
                                        struct fw_error *err)
{
    const struct fw_importer *found =
        options->format ? find_by_name(options->format, err) : find_by_folder(path);
    if (options->format && !found)
        return NULL;
    if (!found || !found->read_folder) {
        fw_fail_at(err, path, 0, "is a folder, and not a GPU Trace export: name a file in it");
        return NULL;
    }
    struct fw_capture *capture = fw_capture_new();
    capture->format = found->name;
    return finish(capture, found->read_folder(path, options, capture, err));
}

bool fw_import_recognises(const char *path, struct fw_bytes head)
{
    return probe_all(head, NULL, NULL) || fw_is_named_like_closed_format(path, head) ||
           find_by_folder(path) || fw_bytes_ends(fw_bytes_of(path), ".ngfx-capture") ||
           fw_bytes_ends(fw_bytes_of(path), ".ngfx-gputrace");
}

struct fw_capture *fw_import(const char *path, const struct fw_import_options *options,
                             struct fw_error *err)
{
    if (!fw_encoding_check(options->encoding, err))
        return NULL;
    if (strcmp(path, "-") != 0 &&
        (fw_is_folder(path) || (!options->format && find_by_folder(path))))
        return import_folder(path, options, err);
    struct fw_input *in = fw_input_open(path, err);
    return in ? fw_import_input(in, options, err) : NULL;
}
