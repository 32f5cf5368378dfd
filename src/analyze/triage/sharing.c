/* Whether the judged GPU's load, or its VRAM, belongs to other processes. */
#include "analyze/triage/steps.h"

enum {
    NOTABLE_SM_PCT = 20,
    MOST_NAMED = 3,
};

struct use {
    double sm_pct, vram_mib;
    size_t count;
    bool has_load, unseen;
};

/* The note's parts are the busiest of the GPU's other users, and its last figure counts the rest.
 */
static void add_with_users(struct fw_triage *triage, struct fw_note note)
{
    struct fw_note *users = fw_arena_alloc(&triage->arena, MOST_NAMED, sizeof *users);
    double unnamed = -MOST_NAMED;
    FW_EACH (client, triage->others) {
        if (client->gpu == triage->judged->gpu->index && ++unnamed <= 0)
            users[note.part_count++] = (struct fw_note){
                FW_NOTE_GPU_USER,
                .figures = {(double)client->pid, fw_gpu_client_sm_pct(client), client->vram_mib},
                {client->name}};
    }
    note.parts = users;
    note.figures[3] = unnamed > 0 ? unnamed : NAN;
    FW_PUSH(triage->notes, note);
}

void fw_triage_sharing(struct fw_triage *triage)
{
    const struct fw_system_state *state = triage->state;
    const struct fw_gpu_load *load = triage->judged;
    if (!load || !state->process.pid)
        return;
    struct use ours = {0}, theirs = {0};
    FW_EACH (client, state->clients) {
        if (client->gpu != load->gpu->index)
            continue;
        struct use *use = client->ours ? &ours : &theirs;
        use->sm_pct += fmax(fw_gpu_client_sm_pct(client), 0);
        use->vram_mib += fmax(client->vram_mib, 0);
        use->has_load |= client->load_samples > 0;
        use->unseen |= client->unseen;
        use->count++;
    }
    /* In a container the driver gives the host's PIDs, and one of the strangers may be ours. */
    if (!theirs.count || (!ours.count && (theirs.unseen || !state->live)))
        return;

    int index = load->gpu->index;
    double sm_pct = load->active[FW_GPU_SM_PCT];
    bool load_is_theirs =
        theirs.has_load ? theirs.sm_pct >= NOTABLE_SM_PCT : !ours.count && sm_pct >= FW_BUSY_SM_PCT;
    triage->load_is_of_others = load_is_theirs && !(ours.count && ours.sm_pct >= theirs.sm_pct);
    enum fw_severity severity = fw_high_if(triage->load_is_of_others);
    if (load_is_theirs)
        add_with_users(triage,
                       (struct fw_note){ours.count ? FW_NOTE_LOAD_SHARED : FW_NOTE_LOAD_OF_OTHERS,
                                        severity,
                                        {index, fmin(theirs.sm_pct, 100), fmin(ours.sm_pct, 100)}});
    else if (load->vram_full_pct > FW_TIGHT_VRAM_PCT && theirs.vram_mib > load->vram_total_mib / 4)
        add_with_users(triage, (struct fw_note){FW_NOTE_VRAM_SHARED,
                                                severity,
                                                {index, theirs.vram_mib, load->vram_total_mib}});
}
