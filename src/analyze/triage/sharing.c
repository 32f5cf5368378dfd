/* Whether the judged GPU's load, or its VRAM, belongs to other processes. */
#include "analyze/triage/steps.h"

enum {
    NOTABLE_SM_PCT = 20,
    BUSY_SM_PCT = 50,
    TIGHT_PCT = 90,
    MOST_NAMED = 3,
};

struct use {
    double sm_pct, vram_mib;
    size_t count;
    bool has_load, unseen;
};

static const char *name_others(struct fw_triage *triage)
{
    const char *text = "";
    int named = 0;
    FW_EACH (client, triage->others) {
        if (client->gpu != triage->judged->gpu->index || named++ >= MOST_NAMED)
            continue;
        text = fw_triage_text(triage, "%s%s%s (pid %" PRId64, text, *text ? ", " : "",
                              client->name ? client->name : "a process", client->pid);
        if (client->load_samples)
            text = fw_triage_text(triage, "%s, %.0f%%", text, fw_gpu_client_sm_pct(client));
        if (!isnan(client->vram_mib))
            text = fw_triage_text(triage, "%s, %.0f MiB", text, client->vram_mib);
        text = fw_triage_text(triage, "%s)", text);
    }
    return named > MOST_NAMED ? fw_triage_text(triage, "%s and %d more", text, named - MOST_NAMED)
                              : text;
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
        theirs.has_load ? theirs.sm_pct >= NOTABLE_SM_PCT : !ours.count && sm_pct >= BUSY_SM_PCT;
    bool mostly = load_is_theirs && !(ours.count && ours.sm_pct >= theirs.sm_pct);
    const char *message;
    if (!ours.count && load_is_theirs)
        message = fw_triage_text(triage,
                                 "The load on GPU %d belongs to other processes: this one "
                                 "does not use it.",
                                 index);
    else if (load_is_theirs)
        message = fw_triage_text(triage,
                                 "Other processes keep GPU %d busy %.0f%% of the time, and "
                                 "this one %.0f%%.",
                                 index, fmin(theirs.sm_pct, 100), fmin(ours.sm_pct, 100));
    else if (load->vram_full_pct > TIGHT_PCT && theirs.vram_mib > load->vram_total_mib / 4)
        message = fw_triage_text(triage, "Other processes hold %.0f of the %.0f MiB of GPU %d.",
                                 theirs.vram_mib, load->vram_total_mib, index);
    else
        return;
    FW_PUSH(triage->findings,
            (struct fw_finding){
                "gpu-shared", mostly ? FW_SEVERITY_HIGH : FW_SEVERITY_MEDIUM, message,
                fw_triage_text(triage, "It is also used by %s.", name_others(triage)),
                "Stop the GPU's other users or move to a free GPU, then measure again."});
    if (mostly)
        triage->reason = fw_triage_text(
            triage, "%s Most of the GPU's load belongs to other processes.", triage->reason);
}
