#include "system/isaac.h"

#include "system/words.h"

static bool mentions_isaac(const char *text)
{
    static const char *const marks[] = {"isaacsim",  "isaac-sim", "isaac_sim", "isaaclab",
                                        "isaac-lab", "isaac_lab", "omni.isaac"};
    for (size_t i = 0; i < FW_COUNT_OF(marks); i++) {
        if (fw_words_contain(text, marks[i]))
            return true;
    }
    return false;
}

bool fw_isaac_is_command(const char *const *arguments, size_t count)
{
    if (!count)
        return false;
    const char *program = fw_words_base_name(arguments[0]);
    if (fw_words_equal(program, "kit") || fw_words_equal(program, "kit.exe") ||
        mentions_isaac(program))
        return true;
    if (fw_words_equal(program, "bash") || fw_words_equal(program, "sh"))
        return count > 1 && mentions_isaac(arguments[1]) && fw_words_end_with(arguments[1], ".sh");
    if (!fw_words_after(program, "python"))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *task = fw_words_after(arguments[i], "--task=");
        if (mentions_isaac(arguments[i]) || fw_words_end_with(arguments[i], ".kit") ||
            fw_words_after(task ? task : arguments[i], "Isaac-"))
            return true;
    }
    return false;
}

bool fw_isaac_add_argument(struct fw_system_state *state, const char *argument)
{
    if (!fw_words_after(argument, "--/") || !strchr(argument, '='))
        return false;
    char *path = fw_strdup(argument + 2), *value = strchr(path, '=');
    *value++ = '\0';
    value += strspn(value, "\"'");
    value[strcspn(value, "\"'")] = '\0';
    struct fw_kit_setting setting = {fw_system_text(state, path), fw_system_text(state, value)};
    if (setting.value)
        FW_PUSH(state->settings, setting);
    free(path);
    return true;
}
