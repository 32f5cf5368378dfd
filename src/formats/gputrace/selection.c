#include "formats/gputrace/selection.h"

#include "support/base/suggest.h"
#include "support/text/pattern.h"

static const double wrapper_share = 0.9;

static bool *select_none(const struct fw_gt_markers *markers)
{
    return fw_alloc(markers->rows.count + 1, sizeof(bool));
}

bool *fw_gt_select_depth(const struct fw_gt_markers *markers, int64_t depth)
{
    bool *chosen = select_none(markers);
    for (size_t row = 0; row < markers->rows.count; row++)
        chosen[row] =
            markers->rows.items[row].depth == depth && !markers->rows.items[row].is_repeat;
    return chosen;
}

bool *fw_gt_select_leaves(const struct fw_gt_markers *markers)
{
    bool *chosen = select_none(markers);
    for (size_t row = 0; row < markers->rows.count; row++)
        chosen[row] = markers->rows.items[row].is_leaf && !markers->rows.items[row].is_repeat;
    return chosen;
}

bool *fw_gt_select_matches(const struct fw_gt_markers *markers, const char *pattern,
                           const char *flag, struct fw_error *err)
{
    struct fw_pattern *compiled = fw_pattern_compile(pattern, flag, true, err);
    if (!compiled)
        return NULL;
    size_t name_count = markers->names.texts.count + 1;
    bool *by_name = fw_alloc(name_count, sizeof *by_name);
    for (fw_str name = 0; name < name_count; name++)
        by_name[name] = fw_pattern_matches(compiled, fw_string(&markers->names, name));
    bool *chosen =
        fw_pattern_check(compiled, markers->sheet.path, err) ? select_none(markers) : NULL;
    for (size_t row = 0; chosen && row < markers->rows.count; row++)
        chosen[row] = by_name[markers->rows.items[row].name] && !markers->rows.items[row].is_repeat;
    free(by_name);
    fw_pattern_free(compiled);
    return chosen;
}

bool fw_gt_any_chosen(const struct fw_gt_markers *markers, const bool *chosen)
{
    return memchr(chosen, true, markers->rows.count) != NULL;
}

static bool fail_no_match(const struct fw_gt_markers *markers, const char *flag,
                          const char *pattern, struct fw_error *err)
{
    struct fw_buffer hint = {0};
    if (!markers->sheet.file)
        fw_buffer_printf(&hint, " %s is missing.", markers->sheet.path);
    else if (!markers->rows.count)
        fw_buffer_puts(&hint, " The trace has no markers.");
    fw_gt_suggest_names(&hint, &markers->names, pattern);
    if (markers->repeats)
        fw_buffer_puts(&hint,
                       " Of markers named by frame only the first counts: it holds them all.");
    if (strchr(pattern, '/'))
        fw_buffer_puts(&hint, " The pattern is matched against a marker's own name, not its path.");
    if (strpbrk(pattern, "([+"))
        fw_buffer_puts(&hint, " It is a regular expression: between \\Q and \\E, text is literal.");
    fw_fail(err, "%s \"%.200s\" matches no marker.%s", flag, pattern,
            hint.length ? hint.data : " gputrace-stages lists them.");
    fw_buffer_release(&hint);
    return false;
}

bool *fw_gt_select_in_marker(const struct fw_gt_markers *markers, const char *pattern,
                             struct fw_error *err)
{
    bool *chosen = fw_gt_select_matches(markers, pattern, "--in-marker", err);
    if (!chosen || fw_gt_any_chosen(markers, chosen))
        return chosen;
    fail_no_match(markers, "--in-marker", pattern, err);
    free(chosen);
    return NULL;
}

void fw_gt_warn_of_no_match(struct fw_gt_bundle *bundle, const char *flag, const char *pattern)
{
    struct fw_error words = {0};
    fail_no_match(&bundle->markers, flag, pattern, &words);
    fw_gt_warn(bundle, FW_WARNING_NO_MATCH, "%s", words.message);
}

bool *fw_gt_select_below(const struct fw_gt_markers *markers, const bool *chosen)
{
    bool *below = select_none(markers);
    for (size_t row = 0; row < markers->rows.count; row++) {
        uint32_t parent = markers->rows.items[row].parent;
        below[row] = parent != FW_GT_NONE && (chosen[parent] || below[parent]);
    }
    return below;
}

void fw_gt_keep_outermost(const struct fw_gt_markers *markers, bool *chosen)
{
    bool *below = fw_gt_select_below(markers, chosen);
    for (size_t row = 0; row < markers->rows.count; row++)
        chosen[row] = chosen[row] && !below[row];
    free(below);
}

unsigned fw_gt_stage_depth(const struct fw_gt_markers *markers)
{
    struct level {
        double total_ms, lead_ms;
        fw_str leader;
        bool leader_has_children;
    } *levels = fw_alloc(markers->depths + 1, sizeof *levels);
    /* A weighted majority vote finds the only name that can hold over half of a level. */
    FW_EACH (marker, markers->rows) {
        struct level *level = &levels[marker->depth];
        double ms = marker->is_repeat ? 0 : marker->total_ms;
        level->total_ms += ms;
        level->lead_ms += marker->name == level->leader ? ms : -ms;
        if (level->lead_ms < 0) {
            level->leader = marker->name;
            level->lead_ms = -level->lead_ms;
        }
    }
    for (unsigned depth = 0; depth < markers->depths; depth++)
        levels[depth].lead_ms = 0;
    FW_EACH (marker, markers->rows) {
        struct level *level = &levels[marker->depth];
        if (marker->name != level->leader || marker->is_repeat)
            continue;
        level->lead_ms += marker->total_ms;
        level->leader_has_children |= !marker->is_leaf;
    }
    unsigned depth = 0;
    while (levels[depth].leader_has_children &&
           fw_gt_round(levels[depth].lead_ms / levels[depth].total_ms) >= wrapper_share)
        depth++;
    free(levels);
    return depth;
}

/* The edit distance to the whole name or, if less, to one of its parts between dots. */
static size_t distance_to(const char *word, const char *name)
{
    size_t length = strlen(word);
    if (fw_bytes_find(fw_bytes_of(name), word))
        return 0;
    size_t least = SIZE_MAX;
    for (const char *part = name; *part; part += strcspn(part, "."), part += *part == '.') {
        char text[64];
        size_t lengths[] = {strcspn(part, "."), length, sizeof text};
        for (size_t i = 0; i < FW_COUNT_OF(lengths); i++) {
            snprintf(text, sizeof text, "%.*s", (int)lengths[i], part);
            size_t apart = strlen(text) > length ? strlen(text) - length : length - strlen(text);
            size_t distance = apart > 4 ? SIZE_MAX : fw_edit_distance(word, text);
            least = distance < least ? distance : least;
        }
    }
    return least;
}

void fw_gt_suggest_names(struct fw_buffer *message, const struct fw_strings *names,
                         const char *pattern)
{
    enum {
        most_shown = 3
    };
    char word[64];
    size_t length = 0;
    const char *last_part = strrchr(pattern, '/') ? strrchr(pattern, '/') + 1 : pattern;
    for (const char *at = last_part; *at && length + 1 < sizeof word; at++)
        if (!strchr("^$\\*+?", *at))
            word[length++] = *at;
    word[length] = '\0';
    size_t best = length < 4 ? 0 : 1 + length / 5, count = 0;
    const char *shown[most_shown];
    for (size_t i = 0; length && i < names->texts.count; i++) {
        size_t distance = distance_to(word, names->texts.items[i]);
        if (distance < best) {
            best = distance;
            count = 0;
        }
        if (distance == best && count < most_shown)
            shown[count++] = names->texts.items[i];
    }
    for (size_t i = 0; i < count; i++)
        fw_buffer_printf(message, "%s\"%.200s\"%s", i ? " or " : " Did you mean ", shown[i],
                         i + 1 == count ? "?" : "");
}
