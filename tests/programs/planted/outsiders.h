/* outsiders.h: other processes that get in the program's way on request. */
#ifndef OUTSIDERS_H
#define OUTSIDERS_H

#include <pthread.h>

/* Before any thread starts. They end with the program. */
void start_outsiders(double fault_ms);

/* Each returns once the trouble has begun, and it lasts for fault_ms. */
pthread_mutex_t *outsider_takes_lock(void);
void outsider_freezes_display(void);
/* Also ties the calling thread to that core, until leave_crowded_core. */
void outsiders_crowd_this_core(void);
void leave_crowded_core(void);

#endif
