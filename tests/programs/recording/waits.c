/* waits.c: one slow frame for each way of waiting or working. Prints each frame's number. */
#include <dlfcn.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

enum {
    SLOW_MS = 60,
    FRAMES_BETWEEN = 20
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static mtx_t c11_mutex;
static sem_t semaphore;
static _Atomic int started, awaiting, finished;
static int pipe_ends[2];
static pthread_t holder;

static bool main_is_blocked(void)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
    FILE *file = awaiting ? fopen(path, "r") : NULL;
    if (file) {
        REQUIRE(fscanf(file, "%*[^)]) %c", &state) == 1);
        fclose(file);
    }
    return state == 'S';
}

static NOT_INLINED void hold_up(void)
{
    started = 1;
    /* However late the main thread is, it gets to wait. */
    while (!main_is_blocked())
        continue;
    usleep(SLOW_MS * 2000);
    finished = 1;
}

static void hold_mutex(void)
{
    pthread_mutex_lock(&mutex);
    hold_up();
    pthread_mutex_unlock(&mutex);
}

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void hold_c11_mutex(void)
{
    mtx_lock(&c11_mutex);
    hold_up();
    mtx_unlock(&c11_mutex);
}

static void take_c11_mutex(void)
{
    mtx_lock(&c11_mutex);
    mtx_unlock(&c11_mutex);
}

static void hold_for_reading(void)
{
    pthread_rwlock_rdlock(&rwlock);
    hold_up();
    pthread_rwlock_unlock(&rwlock);
}

static void take_for_writing(void)
{
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
}

static void signal_late(void)
{
    hold_up();
    take_mutex();
    pthread_cond_signal(&condition);
}

static void await_condition(void)
{
    pthread_mutex_lock(&mutex);
    while (!finished)
        pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
}

static void post_late(void)
{
    hold_up();
    sem_post(&semaphore);
}

static void await_semaphore(void)
{
    sem_wait(&semaphore);
}

static void await_barrier(void)
{
    pthread_barrier_wait(&barrier);
}

static void arrive_late(void)
{
    hold_up();
    await_barrier();
}

static void wake_late(void)
{
    hold_up();
    syscall(SYS_futex, &finished, FUTEX_WAKE_PRIVATE, 1);
}

static void await_futex(void)
{
    while (!finished)
        syscall(SYS_futex, &finished, FUTEX_WAIT_PRIVATE, 0, NULL);
}

static void wake_many_more(void)
{
    static int words[16384];
    wake_late();
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        syscall(SYS_futex, &words[i], FUTEX_WAKE_PRIVATE, 1);
}

/* It shares its waker's core, and gets it only when that has nothing left to do. */
static void await_futex_meekly(void)
{
    REQUIRE(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}) == 0);
    await_futex();
}

static void write_late(void)
{
    hold_up();
    REQUIRE(write(pipe_ends[1], "line\n", 5) == 5);
}

/* The C library reads for itself here, past every wrapper. */
static NOT_INLINED void read_line(void)
{
    char letter;
    FILE *stream = fdopen(pipe_ends[0], "r");
    REQUIRE(fscanf(stream, "%c", &letter) == 1);
    fclose(stream);
}

static void *run_holder(void *hold)
{
    pthread_setname_np(pthread_self(), "Holder");
    ((void (*)(void))hold)();
    return NULL;
}

static void announce(const char *name)
{
    end_frames(FRAMES_BETWEEN);
    printf("%s %d\n", name, next_frame());
}

static void wait_in(const char *call, void (*hold)(void), void (*await)(void))
{
    announce(call);
    started = awaiting = finished = 0;
    pthread_create(&holder, NULL, run_holder, (void *)hold);
    while (!started)
        usleep(100);
    awaiting = 1;
    if (await) {
        await();
        end_frames(1); /* The join below must not be this frame's wait. */
    }
    pthread_join(holder, NULL);
}

static void waits(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    mtx_init(&c11_mutex, mtx_plain);
    sem_init(&semaphore, 0, 0);
    REQUIRE(pipe(pipe_ends) == 0);
    wait_in("pthread_mutex_lock", hold_mutex, take_mutex);
    wait_in("mtx_lock", hold_c11_mutex, take_c11_mutex);
    wait_in("pthread_rwlock_wrlock", hold_for_reading, take_for_writing);
    wait_in("pthread_cond_wait", signal_late, await_condition);
    wait_in("sem_wait", post_late, await_semaphore);
    wait_in("pthread_barrier_wait", arrive_late, await_barrier);
    wait_in("futex", wake_late, await_futex);
    wait_in("pthread_join", hold_up, NULL);
    wait_in("read_line", write_late, read_line);
    end_frames(FRAMES_BETWEEN);
}

static void many_wakes(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    wait_in("futex", wake_many_more, await_futex_meekly);
    end_frames(1);
}

static inline __attribute__((always_inline)) void inlined_work(void)
{
    for (double end_ms = thread_cpu_ms() + SLOW_MS; thread_cpu_ms() < end_ms;)
        for (volatile int i = 0; i < 20000000; i = i + 1) /* The inlined line. */
            continue;
}

static NOT_INLINED void outer_work(void)
{
    inlined_work();
}

/* Nearly all of its time is in the vDSO. */
static NOT_INLINED void watch_the_clock(void)
{
    struct timespec time;
    for (double end_ms = thread_cpu_ms() + SLOW_MS; thread_cpu_ms() < end_ms;)
        for (int i = 0; i < 500000; i++)
            clock_gettime(CLOCK_MONOTONIC, &time);
}

static NOT_INLINED void fiber_work(void)
{
    compute(SLOW_MS + 1); /* Or the compiler merges it with outer_work. */
}

static void run_fiber(void)
{
    enum {
        STACK_BYTES = 16384
    };
    ucontext_t fiber, home;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber.uc_link = &home;
    makecontext(&fiber, fiber_work, 0);
    swapcontext(&home, &fiber);
    free(fiber.uc_stack.ss_sp);
}

static NOT_INLINED void *masked_work(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    compute(SLOW_MS);
    return unused;
}

static void run_plugin(void)
{
    void *plugin = dlopen(case_argument, RTLD_NOW);
    REQUIRE(plugin);
    ((void (*)(double))dlsym(plugin, "plugin_update"))(SLOW_MS);
    end_frames(200);
    dlclose(plugin);
}

/* The argument is a folder with two builds of the plugin, which take one name in turn. */
static void reload(void)
{
    REQUIRE(chdir(case_argument) == 0);
    case_argument = "./plugin.so";
    static const char *const builds[] = {"first", "second"};
    for (size_t i = 0; i < 2; i++) {
        REQUIRE(rename(builds[i], case_argument) == 0);
        printf("%s %d\n", builds[i], next_frame() + 1);
        end_frames(1);
        run_plugin();
    }
}

static void work(void)
{
    announce("inlined_work");
    outer_work();
    announce("watch_the_clock");
    watch_the_clock();
    announce("fiber_work");
    run_fiber();
    announce("masked_work");
    pthread_create(&holder, NULL, masked_work, NULL);
    pthread_join(holder, NULL);

    end_frames(FRAMES_BETWEEN);
}

static NOT_INLINED void doze(void)
{
    poll(NULL, 0, SLOW_MS); /* The tail call. */
}

static void tail_call(void)
{
    announce("doze");
    doze();
    end_frames(FRAMES_BETWEEN);
}

int main(int argc, char **argv)
{
    (void)argc;
    static const struct named_case cases[] = {{"waits", waits},
                                              {"work", work},
                                              {"reload", reload},
                                              {"tail_call", tail_call},
                                              {"many_wakes", many_wakes}};
    return run_case(cases, sizeof cases / sizeof *cases, argv);
}
