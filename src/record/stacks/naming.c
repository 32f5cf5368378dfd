#include "record/stacks/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "record/proc.h"
#include "record/stacks/launcher.h"
#include "support/os/clock.h"

enum {
    /* So many binaries have their debug data copied before any stack needs it, ahead of a build. */
    EARLY_SOURCES = 16,
    FINISHING_POLL_MS = 2,
};
static const int64_t max_wait_ns = 60 * FW_NS_PER_S;
static const int64_t max_download_wait_ns = 10 * FW_NS_PER_S;

enum namer_state {
    NAMER_UNSTARTED,
    NAMER_RUNNING,
    NAMER_ENDED,
};

struct namer {
    enum namer_state state;
    int socket;
    size_t asked, answered;
};

struct fw_name_source {
    fw_str build_id;
    char *path;
    enum fw_frame_origin origin;
    int file; /* -1 once no process has it loaded and all is answered. */
    size_t holders;
    bool early;
    FW_ARRAY(struct fw_namer_question) questions;
    struct fw_map asked;
    struct namer symbols, lines;
    enum fw_fwy_outcome outcome;
};

struct fw_naming {
    struct fw_namer_launcher launcher;
    FW_ARRAY(struct fw_name_source *) sources;
    size_t early_sources;
    struct fw_strings strings;
    fw_fwy_names names;
    size_t saved;
    char packet[FW_NAMER_ANSWER_BYTES + 2];
};

struct fw_naming *fw_naming_start(void)
{
    struct fw_namer_launcher launcher;
    if (!fw_namer_launcher_start(&launcher))
        return NULL;
    struct fw_naming *naming = fw_alloc(1, sizeof *naming);
    naming->launcher = launcher;
    return naming;
}

static void end_namer(struct namer *namer, enum namer_state state)
{
    if (namer->state == NAMER_RUNNING)
        close(namer->socket);
    namer->state = state;
    namer->asked = namer->answered;
}

void fw_naming_stop(struct fw_naming *naming)
{
    if (!naming)
        return;
    FW_EACH (item, naming->sources) {
        struct fw_name_source *source = *item;
        end_namer(&source->symbols, NAMER_ENDED);
        end_namer(&source->lines, NAMER_ENDED);
        close(source->file);
        FW_RELEASE(source->questions);
        fw_map_release(&source->asked);
        free(source->path);
        free(source);
    }
    fw_namer_launcher_stop(&naming->launcher);
    FW_RELEASE(naming->sources);
    FW_RELEASE(naming->names);
    fw_strings_release(&naming->strings);
    free(naming);
}

static void set_outcome(struct fw_naming *naming, struct fw_name_source *source,
                        enum fw_fwy_outcome outcome)
{
    source->outcome = outcome;
    FW_PUSH(naming->names, (struct fw_fwy_name){.build_id = source->build_id, .outcome = outcome});
}

static struct fw_name_source *source_of(struct fw_naming *naming, fw_str build_id)
{
    FW_EACH (source, naming->sources) {
        if ((*source)->build_id == build_id)
            return *source;
    }
    /* An editor may load hundreds of the user's libraries. The program, started earlier, keeps its
     * limit. */
    if (!naming->sources.count)
        fw_proc_allow_many_files();
    struct fw_name_source *source = fw_alloc(1, sizeof *source);
    *source = (struct fw_name_source){build_id, .file = -1};
    FW_PUSH(naming->sources, source);
    return source;
}

struct fw_name_source *fw_naming_hold(struct fw_naming *naming, const struct fw_binary *binary,
                                      const char *path, enum fw_frame_origin origin,
                                      bool from_memory)
{
    if (!naming)
        return NULL;
    struct fw_name_source *source =
        source_of(naming, fw_intern_text(&naming->strings, binary->build_id));
    source->holders++;
    if (source->file >= 0)
        return source;
    source->file = fcntl(binary->file, F_DUPFD_CLOEXEC, 0);
    free(source->path);
    source->path = fw_strdup(path);
    source->origin = origin;
    /* A system library's debug file can take a second to unpack, and its lines lead to no fix. */
    source->lines.state = origin == FW_CODE_USER && !from_memory ? NAMER_UNSTARTED : NAMER_ENDED;
    if (origin == FW_CODE_USER && from_memory)
        set_outcome(naming, source, FW_FWY_REPLACED);
    source->early = origin == FW_CODE_USER && naming->early_sources < EARLY_SOURCES;
    naming->early_sources += source->early;
    return source;
}

void fw_naming_let_go(struct fw_name_source *source)
{
    if (source)
        source->holders--;
}

void fw_naming_ask(struct fw_name_source *source, uint64_t offset, uint64_t callee)
{
    if (source && !(*fw_map_slot(&source->asked, offset))++)
        FW_PUSH(source->questions, (struct fw_namer_question){offset, callee});
}

static void take_answer(struct fw_naming *naming, const struct fw_name_source *source,
                        uint64_t offset, size_t size)
{
    const char *at = naming->packet + 1, *end = naming->packet + size;
    naming->packet[size] = naming->packet[size + 1] = '\0';
    for (uint8_t position = 0; end - at > (ptrdiff_t)sizeof(struct fw_fwy_name); position++) {
        struct fw_fwy_name name;
        memcpy(&name, at, sizeof name);
        at += sizeof name;
        name.function = fw_intern_text(&naming->strings, at);
        at += strlen(at) + 1;
        name.file = fw_intern_text(&naming->strings, at);
        at += strlen(at) + 1;
        name.build_id = source->build_id;
        name.offset = offset;
        name.position = position;
        FW_PUSH(naming->names, name);
    }
}

static void lose_namer(struct fw_naming *naming, struct fw_name_source *source, struct namer *namer,
                       enum fw_fwy_outcome why)
{
    end_namer(namer, NAMER_ENDED);
    if (namer == &source->lines && source->outcome <= FW_FWY_HAS_LINES)
        set_outcome(naming, source, why);
}

static void start_namer(struct fw_naming *naming, struct fw_name_source *source,
                        struct namer *namer)
{
    struct fw_namer_job job = {.origin = source->origin, .with_lines = namer == &source->lines};
    snprintf(job.path, sizeof job.path, "%s", source->path);
    namer->socket = fw_namer_launch(&naming->launcher, &job, source->file);
    /* Otherwise it is tried again. */
    if (namer->socket >= 0)
        namer->state = NAMER_RUNNING;
    else if (errno != EAGAIN)
        lose_namer(naming, source, namer, FW_FWY_NO_NAMER);
}

static void talk(struct fw_naming *naming, struct fw_name_source *source, struct namer *namer)
{
    bool of_lines = namer == &source->lines;
    if (namer->state == NAMER_UNSTARTED && source->file >= 0 &&
        (namer->answered < source->questions.count || (of_lines && source->early)))
        start_namer(naming, source, namer);
    while (namer->state == NAMER_RUNNING) {
        while (namer->asked < source->questions.count &&
               send(namer->socket, &source->questions.items[namer->asked],
                    sizeof(struct fw_namer_question), MSG_NOSIGNAL) > 0)
            namer->asked++;
        ssize_t size = recv(namer->socket, naming->packet, FW_NAMER_ANSWER_BYTES, 0);
        /* A namer that leaves questions unread says so before its last packets are read. */
        if (size < 0 && errno == ECONNRESET)
            continue;
        if (size < 0 && errno == EAGAIN)
            return;
        if (size <= 0) {
            bool killed = fw_namer_launcher_is_lost(&naming->launcher);
            lose_namer(naming, source, namer, killed ? FW_FWY_NO_NAMER : FW_FWY_UNREADABLE);
        } else if (naming->packet[0]) {
            set_outcome(naming, source, (uint8_t)naming->packet[0]);
        } else if (namer->answered < namer->asked) {
            size_t index = namer->answered++;
            if (of_lines || index >= source->lines.answered)
                take_answer(naming, source, source->questions.items[index].offset, (size_t)size);
        }
    }
}

static bool is_awaited(const struct fw_name_source *source, const struct namer *namer)
{
    return namer->state != NAMER_ENDED && source->file >= 0 &&
           namer->answered < source->questions.count &&
           source->lines.answered < source->questions.count;
}

static void put_away(struct fw_naming *naming, struct fw_name_source *source)
{
    end_namer(&source->symbols, NAMER_UNSTARTED);
    end_namer(&source->lines, NAMER_UNSTARTED);
    close(source->file);
    source->file = -1;
    naming->early_sources -= source->early;
}

void fw_naming_save(struct fw_naming *naming, struct fw_fwy_writer *writer)
{
    if (!naming)
        return;
    FW_EACH (item, naming->sources) {
        struct fw_name_source *source = *item;
        talk(naming, source, &source->lines);
        talk(naming, source, &source->symbols);
        if (source->file >= 0 && !source->holders && !is_awaited(source, &source->symbols) &&
            !is_awaited(source, &source->lines))
            put_away(naming, source);
    }
    if (!writer || naming->saved == naming->names.count)
        return;
    fw_fwy_add_names(writer, naming->names.items + naming->saved,
                     naming->names.count - naming->saved, &naming->strings);
    naming->saved = naming->names.count;
}

void fw_naming_finish(struct fw_naming *naming, struct fw_fwy_writer *writer)
{
    if (!naming)
        return;
    naming->launcher.pace->hurry = true;
    int64_t start_ns = fw_clock_ns();
    for (bool waiting = true; waiting;) {
        fw_naming_save(naming, writer);
        int64_t waited_ns = fw_clock_ns() - start_ns;
        waiting = false;
        FW_EACH (item, naming->sources) {
            const struct fw_name_source *source = *item;
            bool downloads = source->outcome == FW_FWY_NOT_DOWNLOADED;
            waiting |=
                waited_ns < max_wait_ns && (is_awaited(source, &source->symbols) ||
                                            (is_awaited(source, &source->lines) &&
                                             (!downloads || waited_ns < max_download_wait_ns)));
        }
        poll(NULL, 0, waiting ? FINISHING_POLL_MS : 0);
    }
    naming->launcher.pace->hurry = false;
    naming->saved = 0;
}
