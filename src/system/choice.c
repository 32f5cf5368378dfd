#include "system/choice.h"

#include "system/words.h"

struct fw_process_choice fw_process_choice_open(int64_t pid, const char *name)
{
    if (name && fw_words_id(name) > 0)
        return (struct fw_process_choice){.pid = fw_words_id(name)};
    /* A name such as "game (x64" is no pattern, but may still be a process's. */
    struct fw_error ignored = {0};
    return (struct fw_process_choice){
        .pid = pid > 0 ? pid : 0,
        .name = name,
        .pattern = name ? fw_pattern_compile(name, "--process", true, &ignored) : NULL,
    };
}

bool fw_ranks_before(const double ranks[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ranks[i][0] != ranks[i][1])
            return ranks[i][0] > ranks[i][1];
    }
    return false;
}
