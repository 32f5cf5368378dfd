/* signals.h: gives the program each signal that is sent to the recorder, once.
 *
 * The two share a process group, so that a terminal treats the program as it always does. A signal
 * does not say whether it went to the whole group. A witness in that group tells: an idle process
 * that nobody has a reason to signal alone. */
#ifndef FW_RECORD_SIGNALS_H
#define FW_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "record/helper.h"

/* Those that the recorder blocks and waits for. */
sigset_t fw_heeded_signals(void);
/* Whether it is about the recorder's own children or files, and so no message from the user. */
bool fw_signal_is_own_affair(int number);
/* Those that are pending were meant for the run; from here on Ctrl-C works as usual. */
void fw_stop_heeding_signals(void);
/* Whether one is a request to end. Under nohup, a hang-up is none. */
bool fw_signal_asks_to_end(int number);

/* Call as for fw_helper_start, with the signals blocked. */
struct fw_helper *fw_witness_start(void);

/* For a signal that has just been taken. `program` may be 0 for none. */
void fw_pass_signal_on(struct fw_helper *witness, int number, pid_t program);

/* Ends this process as the program ended, but without a core dump. A shell leaves a loop only for
 * a command that dies of Ctrl-C. */
void fw_die_by_signal(int number);

#endif
