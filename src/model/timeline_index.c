#include "model/timeline_index.h"

enum {
    array_count = 5,
    fan_out = 32,
    leaf_records = 64
};

/* A run of records of one array, and the time that they touch. */
struct node {
    int64_t start_ns, end_ns;
    size_t first, count;
    struct node *children; /* fan_out of them, or NULL. */
};

struct fw_timeline_index {
    struct node roots[array_count];
    struct fw_arena arena;
};

/* A timeline that borrows only the node's records. */
static struct fw_timeline view_of(const struct fw_timeline *all, int array, const struct node *node)
{
    struct fw_timeline view = {.links = all->links};
#define BORROW(member) \
    (view.member.items = all->member.items + node->first, view.member.count = node->count)
    if (array == 0)
        BORROW(spans);
    else if (array == 1)
        BORROW(gpu_spans);
    else if (array == 2)
        BORROW(samples);
    else if (array == 3)
        BORROW(slices);
    else
        BORROW(call_counts);
#undef BORROW
    return view;
}

static struct node build(struct fw_arena *arena, const struct fw_timeline *all, int array,
                         size_t first, size_t count)
{
    struct node node = {.start_ns = INT64_MAX, .end_ns = INT64_MIN, .first = first, .count = count};
    if (count > (size_t)leaf_records * 8) {
        node.children = fw_arena_alloc(arena, fan_out, sizeof *node.children);
        for (size_t i = 0; i < fan_out; i++) {
            size_t from = count * i / fan_out, to = count * (i + 1) / fan_out;
            node.children[i] = build(arena, all, array, first + from, to - from);
            node.start_ns = fw_min_i64(node.start_ns, node.children[i].start_ns);
            node.end_ns = fw_max_i64(node.end_ns, node.children[i].end_ns);
        }
    } else if (count) {
        struct fw_timeline view = view_of(all, array, &node);
        fw_timeline_extent(&view, &node.start_ns, &node.end_ns);
    }
    return node;
}

struct fw_timeline_index *fw_timeline_index_new(const struct fw_timeline *timeline)
{
    struct fw_timeline_index *index = fw_alloc(1, sizeof *index);
    const size_t counts[array_count] = {timeline->spans.count, timeline->gpu_spans.count,
                                        timeline->samples.count, timeline->slices.count,
                                        timeline->call_counts.count};
    for (int array = 0; array < array_count; array++)
        index->roots[array] = build(&index->arena, timeline, array, 0, counts[array]);
    return index;
}

void fw_timeline_index_free(struct fw_timeline_index *index)
{
    if (index)
        fw_arena_release(&index->arena);
    free(index);
}

static void copy_node(const struct node *node, const struct fw_timeline *all, int array,
                      int64_t from_ns, int64_t to_ns, struct fw_timeline *out)
{
    if (!node->count || node->start_ns > to_ns || node->end_ns < from_ns)
        return;
    if (node->children) {
        for (size_t i = 0; i < fan_out; i++)
            copy_node(&node->children[i], all, array, from_ns, to_ns, out);
        return;
    }
    struct fw_timeline view = view_of(all, array, node);
    fw_timeline_copy_range(out, &view, from_ns, to_ns);
}

void fw_timeline_index_copy(const struct fw_timeline_index *index,
                            const struct fw_timeline *timeline, int64_t from_ns, int64_t to_ns,
                            struct fw_timeline *out)
{
    for (int array = 0; index && array < array_count; array++)
        copy_node(&index->roots[array], timeline, array, from_ns, to_ns, out);
}
