/* excess.h: by how much each thing in the slow frames' account exceeds its own usual cost, whether
 * or not it is usually on the path. */
#ifndef FW_ANALYZE_VERDICT_EXCESS_H
#define FW_ANALYZE_VERDICT_EXCESS_H

#include "analyze/account/account.h"

#define FW_ANY UINT32_MAX

/* Which pieces count. Each member may be FW_ANY. */
struct fw_scope {
    uint32_t pool, resource, work;
};

/* What they are summed by. */
enum fw_by {
    FW_BY_RESOURCE,
    FW_BY_WORK,
    FW_BY_CALL,     /* Its name. */
    FW_BY_ZONE,     /* Each with the zones inside it. */
    FW_BY_FUNCTION, /* The user's, with what it calls: once for all callers, and once for each. */
    FW_BY_LINE,     /* Likewise. */
};

struct fw_excess {
    double ms, usual_ms;
    double gross_ms; /* Before what the earlier walk takes back. */
    double spin_ms;  /* Of that. */
    double doubt_ms; /* What chance could add to the usual. */
    double frames;   /* How many frames' usual cost that is. */
    double samples;  /* Or calls. */
    const struct fw_piece *largest;
    const struct fw_zone *zone; /* Of the largest piece, as is the frame. */
    fw_stack frame;
    unsigned depth; /* Greater is further in. */
    bool for_one_caller;
    int64_t start_ns, end_ns;
    double faults;

    /* While summing. */
    const struct fw_piece *counted, *busiest_from;
    double beside_ms, frame_ms, thread_ms;
};

typedef FW_ARRAY(struct fw_excess) fw_excesses;

static inline double fw_excess_ms(const struct fw_excess *excess)
{
    return excess ? excess->ms - excess->usual_ms - excess->doubt_ms : 0;
}

/* Release it with FW_RELEASE. */
fw_excesses fw_find_excesses(const struct fw_analysis *analysis, const struct fw_contrast *contrast,
                             struct fw_scope scope, enum fw_by by);
/* NULL if there are none. */
struct fw_excess *fw_largest_excess(const fw_excesses *excesses);
/* That of all the pieces in the scope, or of their largest part. Its `largest` may be NULL. */
struct fw_excess fw_top_excess(const struct fw_analysis *analysis,
                               const struct fw_contrast *contrast, struct fw_scope scope,
                               enum fw_by by);
/* The scope of the pieces that FW_BY_RESOURCE sums with this one. */
struct fw_scope fw_scope_of(const struct fw_piece *piece);

#endif
