#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>

const char *case_argument;
static int frames;

void end_frames(int count)
{
    for (; count > 0; count--, frames++)
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

int next_frame(void)
{
    return frames;
}

double thread_cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

void give_up(const char *condition, int line)
{
    printf("line %d: not true: %s\n", line, condition);
    exit(1);
}

int run_case(const struct named_case *cases, size_t count, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argv[1] && i < count; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            case_argument = argv[2];
            cases[i].run();
            printf("frames %d\n", frames);
            return 0;
        }
    }
    fprintf(stderr, "no such case\n");
    return 2;
}
