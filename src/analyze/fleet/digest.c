#include "analyze/fleet/digest.h"

#include <inttypes.h>
#include <string.h>

#include "analyze/compare/run.h"
#include "support/base/buffer.h"

enum {
    SORTED_DIGITS = 20,
    SHORTEST_COMMIT = 7,
};
static const char digits[] = "0123456789";

const char *fw_sorting_text(struct fw_arena *arena, const char *value)
{
    struct fw_buffer text = {0};
    while (*value) {
        size_t length = strspn(value, digits);
        for (size_t i = length; length && i < SORTED_DIGITS; i++)
            fw_buffer_putc(&text, '0');
        length = length ? length : strcspn(value, digits);
        fw_buffer_append(&text, value, length);
        value += length;
    }
    const char *kept = fw_arena_text(arena, fw_buffer_text(&text), text.length);
    fw_buffer_release(&text);
    return kept;
}

/* A commit's hash says nothing of its age. */
static bool is_commit(const char *build)
{
    size_t length = strspn(build, "0123456789abcdef");
    return length >= SHORTEST_COMMIT && !build[length] && strspn(build, digits) < length;
}

static void keep_labels(struct fw_digest *digest, const struct fw_capture *capture)
{
    struct fw_label *labels = fw_arena_alloc(&digest->arena, capture->labels.count, sizeof *labels);
    digest->labels = labels;
    FW_EACH (label, capture->labels) {
        const char *text = fw_capture_text(capture, *label),
                   *sign = text ? strchr(text, '=') : NULL;
        if (sign)
            labels[digest->label_count++] =
                (struct fw_label){fw_arena_text(&digest->arena, text, (size_t)(sign - text)),
                                  fw_arena_keep(&digest->arena, sign + 1)};
    }
}

static struct fw_loss loss_of(struct fw_arena *arena, const struct fw_capture *capture,
                              const struct fw_explained *explained)
{
    const struct fw_cause *cause = &explained->cause;
    return (struct fw_loss){
        .cause_id = fw_cause_identity(cause),
        .kind = cause->kind,
        .name = fw_arena_keep(arena, cause->name),
        .fix = fw_arena_keep(arena, cause->fix),
        .site = {fw_arena_keep(arena, cause->site.function),
                 fw_arena_keep(arena, cause->site.location), cause->site.language},
        .frame = fw_frame_row(capture, explained->slowdown.first).number,
        .frame_count = (int64_t)explained->slowdown.count,
        .lost_us = llround(fmin(1000 * fw_slowdown_lost_ms(&explained->slowdown), 1e15)),
        .startup = explained->slowdown.startup,
        .external = fw_cause_is_external(cause),
    };
}

struct fw_digest fw_digest_of(const struct fw_analysis *analysis,
                              const struct fw_explanation *explanation, uint64_t id,
                              const char *path, int64_t saved_s)
{
    const struct fw_capture *capture = analysis->capture;
    struct fw_digest digest = {.id = id,
                               .format = capture->format,
                               .bound = fw_bound_name(explanation->bound.kind),
                               .play = explanation->play};
    struct fw_arena *arena = &digest.arena;
    digest.path = fw_arena_keep(arena, path);
    digest.process = fw_arena_keep(arena, fw_capture_text(capture, capture->process));
    digest.api = fw_arena_keep(arena, fw_capture_fact(capture, FW_FACT_API));
    digest.gpu = fw_arena_keep(arena, fw_capture_fact(capture, FW_FACT_GPU));
    digest.driver = fw_arena_keep(arena, fw_capture_fact(capture, FW_FACT_DRIVER));
    keep_labels(&digest, capture);
    digest.build = fw_digest_value(&digest, "build");
    if (digest.build)
        digest.build_order = fw_sorting_text(
            arena,
            is_commit(digest.build) ? fw_arena_printf(arena, "%" PRId64, saved_s) : digest.build);

    const struct fw_causes *causes = &explanation->causes;
    struct fw_loss *losses =
        fw_arena_alloc(arena, causes->stutters.count + causes->stretches.count, sizeof *losses);
    digest.losses = losses;
    FW_EACH (stutter, causes->stutters)
        losses[digest.loss_count++] = loss_of(arena, capture, stutter);
    FW_EACH (stretch, causes->stretches)
        losses[digest.loss_count++] = loss_of(arena, capture, stretch);
    return digest;
}

const char *fw_digest_value(const struct fw_digest *digest, const char *key)
{
    for (size_t i = 0; i < digest->label_count; i++)
        if (strcmp(digest->labels[i].key, key) == 0)
            return digest->labels[i].value;
    const struct fw_label facts[] = {{"gpu", digest->gpu},
                                     {"driver", digest->driver},
                                     {"api", digest->api},
                                     {"process", digest->process}};
    for (size_t i = 0; i < FW_COUNT_OF(facts); i++)
        if (strcmp(facts[i].key, key) == 0)
            return facts[i].value;
    return NULL;
}
