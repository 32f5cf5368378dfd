/* system.h: what the stand-ins need from each system. */
#ifndef FW_TESTS_NSIGHT_SYSTEM_H
#define FW_TESTS_NSIGHT_SYSTEM_H

/* Starts it apart from this process, with no output, and does not wait. */
void start_detached(const char *program);

void open_window(void);
/* The number of a function key that the window has received, or 0. */
int next_function_key(void);

#endif
