/* nvidia-smi -q: an indented tree of "Label : value" lines. */
#include <ctype.h>

#include "system/saved/smi_fields.h"

enum {
    MAX_DEPTH = 8,
    MAX_LABEL = 64
};

struct query {
    struct fw_smi_document document;
    struct {
        size_t indent, path_length;
    } headings[MAX_DEPTH];
    size_t depth;
    char path[(MAX_DEPTH + 1) * (MAX_LABEL + 1) + 1];
    size_t gpu_indent;
    const char *first_section; /* What starts each GPU in an excerpt that names none; or NULL. */
    bool has_gpu_line, first_after_gpu_line;
    bool flat; /* A web page has eaten the indentation: a value is under the last heading. */
    uint64_t line;
};

static bool is_gpu_line(const char *text)
{
    const char *id = fw_words_after(text, "GPU ");
    return id && strchr(id, ':') && strchr(id, '.') && !id[strspn(id, "0123456789abcdefABCDEF:.")];
}

/* Writes the label after its headings, and returns the path's length. */
static size_t extend_path(struct query *query, const char *label, size_t length)
{
    size_t at = query->depth ? query->headings[query->depth - 1].path_length : 0;
    if (at)
        query->path[at++] = '/';
    while (length && isspace((unsigned char)label[length - 1]))
        length--;
    for (size_t i = 0; i < length && i < MAX_LABEL; i++)
        query->path[at++] = label[i] == ' ' ? '_' : (char)tolower((unsigned char)label[i]);
    query->path[at] = '\0';
    return at;
}

static const char *find_colon(const char *text)
{
    const char *colon = text;
    while ((colon = strchr(colon, ':')) && (colon == text || !isspace((unsigned char)colon[-1])))
        colon++;
    return colon;
}

static const char *section_at(const char *text)
{
    static const char *const sections[] = {"Clocks Throttle Reasons", "Clocks Event Reasons",
                                           "FB Memory Usage", "Utilization", "Performance State"};
    for (size_t i = 0; i < FW_COUNT_OF(sections); i++) {
        const char *rest = fw_words_after(text, sections[i]);
        if (rest && (!*rest || fw_words_after(rest + strspn(rest, " "), ": P")))
            return sections[i];
    }
    return NULL;
}

/* The lines that open a document or a GPU, also where grep has removed the usual ones. */
static bool open_parts(struct fw_saved *saved, struct query *query, const char *text,
                       bool has_value, bool is_indented)
{
    struct fw_smi_document *document = &query->document;
    bool header =
        has_value && (fw_words_after(text, "Driver Version") || fw_words_after(text, "Timestamp "));
    if (strstr(text, "=NVSMI LOG=") || (header && (document->in_gpu || !document->started))) {
        query->depth = 0;
        query->has_gpu_line = query->flat = false;
        return fw_smi_document_begin(saved, document, query->line);
    }
    const char *section = is_indented ? section_at(text) : NULL;
    bool opens = section ? !document->in_gpu || section == query->first_section
                         : has_value && fw_words_after(text, "Product Name");
    if (query->has_gpu_line || !opens)
        return true;
    query->first_section = section;
    query->depth = 0;
    return fw_smi_document_gpu(saved, document, query->line);
}

static enum fw_claim read_query(struct fw_saved *saved, void *self, const struct fw_line *line)
{
    struct query *query = self;
    size_t indent = strspn(line->text, " \t");
    const char *text = line->text + indent, *colon = find_colon(text);
    query->line = line->number;
    if (saved->after_prompt) {
        query->has_gpu_line = false;
        bool ok = fw_smi_document_end_gpu(saved, &query->document, line->number);
        query->document.started = false;
        return ok ? FW_CLAIM_NONE : FW_CLAIM_FAILED;
    }
    if (is_gpu_line(text)) {
        query->depth = 0;
        query->gpu_indent = indent;
        query->has_gpu_line = query->first_after_gpu_line = true;
        return fw_smi_document_gpu(saved, &query->document, line->number) ? FW_CLAIM_LINE
                                                                          : FW_CLAIM_FAILED;
    }
    if (!open_parts(saved, query, text, colon, indent))
        return FW_CLAIM_FAILED;
    if (!query->document.started || !isalpha((unsigned char)*text))
        return FW_CLAIM_NONE;
    if (query->first_after_gpu_line)
        query->flat = indent <= query->gpu_indent;
    query->first_after_gpu_line = false;

    while (query->depth && query->headings[query->depth - 1].indent >= indent &&
           !(query->flat && colon))
        query->depth--;
    size_t length = extend_path(query, text, colon ? (size_t)(colon - text) : strlen(text));
    if (!colon && query->depth < MAX_DEPTH) {
        query->headings[query->depth].indent = indent;
        query->headings[query->depth++].path_length = length;
    } else if (colon && (line->ended || !isdigit((unsigned char)line->text[line->length - 1]))) {
        /* A last line that stops before its unit may have lost digits too. */
        fw_smi_document_value(saved, &query->document, query->path,
                              colon + 1 + strspn(colon + 1, " \t"));
    }
    return colon ? FW_CLAIM_LINE : FW_CLAIM_NONE;
}

static bool end_query(struct fw_saved *saved, void *self)
{
    struct query *query = self;
    return fw_smi_document_end_gpu(saved, &query->document, query->line);
}

const struct fw_saved_format fw_saved_query = {
    .name = "nvidia-smi -q output",
    .size = sizeof(struct query),
    .line = read_query,
    .end = end_query,
};
