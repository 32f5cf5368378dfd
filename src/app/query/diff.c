#include "app/query/diff.h"

#include "app/query/forms.h"
#include "output/html/diff.h"
#include "output/json/diff.h"
#include "output/text/diff.h"

static void write_form(FILE *out, enum fw_form form, const void *comparison, size_t top)
{
    static void (*const writers[])(FILE *, const struct fw_comparison *, size_t) = {
        [FW_FORM_TEXT] = fw_print_diff,
        [FW_FORM_JSON] = fw_json_diff,
        [FW_FORM_MARKDOWN] = fw_markdown_diff,
        [FW_FORM_HTML] = fw_html_diff,
    };
    writers[form](out, comparison, top);
}

static void say_warnings(const struct fw_run_reader *reader, const struct fw_comparison *comparison)
{
    struct fw_arena arena = {0};
    struct fw_findings warnings = fw_word_notes(&arena, &comparison->warnings);
    FW_EACH (warning, warnings)
        fw_reader_say(reader, warning->message);
    fw_arena_release(&arena);
}

bool fw_ask_diff(const struct fw_request *request, const struct fw_diff_args *args,
                 struct fw_error *err)
{
    struct fw_run_reader reader = {.args = &request->capture,
                                   .listener = request->listener,
                                   .judging.doubts_slow_start = true,
                                   .output = args->output};
    struct fw_comparison comparison = {0};
    fw_runs *sides = comparison.sides;
    bool ok =
        fw_read_runs(&reader, args->before.items, args->before.count, &sides[FW_BEFORE], err) &&
        fw_read_runs(&reader, args->after.items, args->after.count, &sides[FW_AFTER], err) &&
        fw_compare(&comparison, err);
    comparison.input_warnings = reader.warnings;
    /* The text has them beside the verdict. The other forms are seldom read as they are printed. */
    if (ok && fw_printed_form(request, args->output, args->markdown) != FW_FORM_TEXT)
        say_warnings(&reader, &comparison);
    ok = ok && fw_write_forms(request, args->output, args->markdown, write_form, &comparison, err);
    fw_comparison_release(&comparison);
    fw_run_reader_release(&reader);
    return ok;
}
