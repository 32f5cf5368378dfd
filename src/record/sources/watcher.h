/* watcher.h: samples threads that are blocked in something that the probe does not wrap, such as
 * a page fault, a direct system call or a call inside the C library. On Linux it never disturbs
 * them. On Windows it samples running threads too, and holds each as it does. */
#ifndef FW_RECORD_SOURCES_WATCHER_H
#define FW_RECORD_SOURCES_WATCHER_H

#include "record/sources/roster.h"

/* Call at every tick. Looks at every thread of a process whose frame is late, and
 * otherwise only now and then at those that present. */
void fw_watch_blocked_threads(struct fw_roster *roster, int64_t now_ns);
#endif
