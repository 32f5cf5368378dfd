/* digest.h: what is kept of one capture among many. `summary` sums it, and `export` writes it. */
#ifndef FW_ANALYZE_FLEET_DIGEST_H
#define FW_ANALYZE_FLEET_DIGEST_H

#include "analyze/explanation.h"

/* A stutter or a stretch. Whole microseconds sum alike in any order and in any engine. */
struct fw_loss {
    uint64_t cause_id;
    enum fw_cause_kind kind;
    const char *name, *fix;
    struct fw_site site;
    int64_t frame, frame_count, lost_us;
    bool startup, external;
};

struct fw_label {
    const char *key, *value;
};

struct fw_digest {
    struct fw_arena arena; /* Holds all of it. */
    uint64_t id;           /* The same under any name, and on any machine. */
    const char *path, *format, *process, *api, *gpu, *driver, *bound;
    const struct fw_label *labels;
    size_t label_count;
    const char *build, *build_order; /* The second sorts builds from the first to the last. */
    struct fw_frame_stats play;
    const struct fw_loss *losses;
    size_t loss_count;
};

/* The explanation must have every stutter's cause. `saved_s` is when the file was written. */
struct fw_digest fw_digest_of(const struct fw_analysis *analysis,
                              const struct fw_explanation *explanation, uint64_t id,
                              const char *path, int64_t saved_s);
/* Of the label with that key; failing that, the GPU, driver, API or process. Or NULL. */
const char *fw_digest_value(const struct fw_digest *digest, const char *key);
/* A text that sorts by byte as the value does by its numbers: 1.9 before 1.10. */
const char *fw_sorting_text(struct fw_arena *arena, const char *value);

#endif
