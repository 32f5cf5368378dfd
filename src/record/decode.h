/* decode.h: checks each message, and adds what it says to its process's capture. */
#ifndef FW_RECORD_DECODE_H
#define FW_RECORD_DECODE_H

#include "record/recorded.h"

/* Each batch of messages is read twice, so that what one thread defines is known to all. A call
 * site is read in both, since a library may have been replaced between the two. */
enum fw_passes {
    FW_SECOND_PASS,
    FW_FIRST_PASS,
    FW_BOTH_PASSES,
};

enum fw_passes fw_message_passes(const struct fw_message *message);
void fw_decode(struct fw_recorded *recorded, const struct fw_message *message);

#endif
