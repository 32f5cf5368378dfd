/* draws.h: an inspected frame in words. */
#ifndef FW_OUTPUT_WORDING_DRAWS_H
#define FW_OUTPUT_WORDING_DRAWS_H

#include "analyze/draws/draws.h"
#include "output/wording/finding.h"

/* What `draws` answers with. */
struct fw_draws_answer {
    const struct fw_analysis *analysis;
    const struct fw_draws *draws;
    enum fw_draws_by by;
    struct fw_draw_groups groups, uploads;
    double whole_ms; /* Of all passes, whichever were asked for. */
    size_t top;
    bool whole_lists; /* The user asked for more than usual. */
};

/* `shown` is `all`, or some of its passes. */
struct fw_draws_answer fw_prepare_draws(const struct fw_analysis *analysis,
                                        const struct fw_draws *all, const struct fw_draws *shown,
                                        enum fw_draws_by by, size_t top, bool whole_lists);
double fw_draws_share(const struct fw_draws_answer *whole, const struct fw_draw_sum *sum);
/* The limit of the lists beside the groups. */
size_t fw_brief_top(const struct fw_draws_answer *whole);

/* The costliest passes, in the frame's order. */
struct fw_pass_choice {
    const struct fw_draw_pass **items;
    size_t count, total;
};

struct fw_pass_choice fw_choose_draw_passes(const struct fw_draws_answer *whole);

/* Both lists lie in the arena. */
struct fw_findings fw_word_draw_findings(const struct fw_analysis *analysis,
                                         const struct fw_draws *draws);
fw_sentences fw_word_draw_gaps(const struct fw_analysis *analysis, const struct fw_draws *draws);
/* The command that would inspect a usual frame of the capture's program. */
const char *fw_inspect_command(const struct fw_analysis *analysis, size_t first_of_play);

/* As in JSON. */
const char *fw_draw_kind_name(enum fw_draw_kind kind);
const char *fw_draw_limit_name(enum fw_draw_limit limit);

/* "atlas 2048x2048 RGBA8, 12 levels" */
const char *fw_image_words(const struct fw_analysis *analysis, const struct fw_image *image);
/* Its label, or else the start of its hash; NULL if the draw has no shader. */
const char *fw_shader_words(const struct fw_analysis *analysis, const struct fw_draw *draw);
/* "blend ONE, ONE; depth test LESS; writes depth" */
const char *fw_state_words(const struct fw_analysis *analysis, const struct fw_draw *draw);

#endif
