/* stress.c: things that programs do and that a probe must survive. Each case checks for itself
 * that it behaved as it does unrecorded. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"
#include "probe/protocol.h"

static void *short_life(void *value)
{
    usleep(100);
    if ((uintptr_t)value % 2)
        pthread_exit(value);
    return value;
}

static void threads(void)
{
    for (int frame = 0; frame < 150; frame++) {
        pthread_t batch[10];
        for (uintptr_t i = 0; i < 10; i++)
            REQUIRE(pthread_create(&batch[i], NULL, short_life, (void *)i) == 0);
        for (uintptr_t i = 0; i < 10; i++) {
            void *value;
            REQUIRE(pthread_join(batch[i], &value) == 0 && value == (void *)i);
        }
        end_frames(1);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static void *meet_twice(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void too_many_threads(void)
{
    static pthread_t crowd[FW_SHARED_THREADS + 50];
    size_t count = sizeof crowd / sizeof *crowd;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    end_frames(20);
    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_create(&crowd[i], &small, meet_twice, NULL) == 0);
    meet_twice(NULL);
    for (size_t i = 0; i < count; i++)
        pthread_join(crowd[i], NULL);
    end_frames(20);
}

static void unlock(void *lock)
{
    pthread_mutex_unlock(lock);
}

static void *wait_for_ever(void *unused)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    while (!unused)
        pthread_cond_wait(&never, &mutex);
    pthread_cleanup_pop(1);
    return unused;
}

static void cancel(void)
{
    for (int frame = 0; frame < 50; frame++) {
        pthread_t thread;
        void *value;
        pthread_create(&thread, NULL, wait_for_ever, NULL);
        end_frames(1);
        pthread_cancel(thread);
        REQUIRE(pthread_join(thread, &value) == 0 && value == PTHREAD_CANCELED);
    }
}

static void *die_holding(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static void mutex_kinds(void)
{
    end_frames(10);
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust;
    errno = EXDEV;
    REQUIRE(pthread_mutex_lock(&checked) == 0);
    REQUIRE(pthread_mutex_lock(&checked) == EDEADLK);
    pthread_mutex_lock(&mutex);
    REQUIRE(pthread_mutex_timedlock(&mutex, &(struct timespec){0}) == ETIMEDOUT);
    usleep(3000);
    REQUIRE(errno == EXDEV);
    REQUIRE(read(-1, &robust, 1) == -1 && errno == EBADF);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    pthread_t thread;
    pthread_create(&thread, NULL, die_holding, &robust);
    pthread_join(thread, NULL);
    REQUIRE(pthread_mutex_lock(&robust) == EOWNERDEAD);
    pthread_mutex_unlock(&robust);
    end_frames(10);
}

static void forks(void)
{
    for (int frame = 0; frame < 40; frame++) {
        pid_t child = fork();
        if (child == 0) {
            short_life(NULL);
            end_frames(frame == 20 ? 7 : 0);
            _exit(3);
        }
        end_frames(1);
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
        REQUIRE(frame % 10 || WEXITSTATUS(system("exit 4")) == 4);
    }
}

static void unload(void)
{
    for (int frame = 0; frame < 60; frame++) {
        void *plugin = dlopen(case_argument, RTLD_NOW);
        REQUIRE(plugin);
        ((void (*)(double))dlsym(plugin, "plugin_update"))(2);
        REQUIRE(dlclose(plugin) == 0 && !dlerror());
        end_frames(1);
    }
}

static volatile sig_atomic_t seen[NSIG];
static sigjmp_buf escape;

static void count_signal(int number)
{
    seen[number]++;
    /* A wrapped call inside a handler. */
    poll(NULL, 0, 0);
}

static void leave_sleep(int number)
{
    siglongjmp(escape, number);
}

static void signals(void)
{
    end_frames(10);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (sigaction(number, NULL, &old) == 0 && number == SIGURG)
            REQUIRE(old.sa_handler == SIG_DFL);
        signal(number, SIG_DFL);
    }
    burn(20);

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    burn(20);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    sigprocmask(SIG_SETMASK, &before, NULL);

    signal(SIGURG, count_signal);
    signal(SIGPROF, count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    burn(60);
    raise(SIGURG);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    REQUIRE(seen[SIGURG] == 1 && seen[SIGPROF] > 0);

    signal(SIGALRM, leave_sleep);
    if (!sigsetjmp(escape, 1)) {
        ualarm(2000, 0);
        for (;;)
            sleep(1);
    }
    end_frames(10);
}

static void sleeps(void)
{
    end_frames(10);
    for (int i = 0; i < 600; i++) {
        burn(0.3);
        REQUIRE(i % 2 ? nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL) == 0
                      : ppoll(NULL, 0, &(struct timespec){.tv_nsec = 20000}, NULL) == 0);
    }
    end_frames(10);
}

static void descriptors(void)
{
    for (int frame = 0; frame < 40; frame++) {
        closefrom(3);
        burn(1);
        end_frames(1);
        REQUIRE(open("/dev/null", O_RDONLY) == 3);
    }
}

/* The recorder, which is this program's parent, is stopped while the ring fills. */
static void full_ring(void)
{
    end_frames(100);
    kill(getppid(), SIGSTOP);
    for (int i = 0; i < 5000; i++)
        usleep(10);
    end_frames(20);
    kill(getppid(), SIGCONT);
    end_frames(50);
}

/* As a program with a wild pointer would. The argument is a seed. */
static void scribble(void)
{
    struct fw_shared *shared = shmat((int)strtoul(getenv(FW_SHARED_VARIABLE), NULL, 16), NULL, 0);
    REQUIRE((intptr_t)shared != -1);
    unsigned seed = (unsigned)strtoul(case_argument, NULL, 10);
    end_frames(30);
    for (int frame = 0; frame < 200; frame++) {
        burn(0.2);
        end_frames(1);
        uint32_t head = shared->slots[0].head;
        for (int i = 0; i < 20; i++) {
            uint32_t back = (uint32_t)rand_r(&seed) % 400 + 1;
            shared->rings[0][(head - back) % FW_SHARED_RING_BYTES] = (unsigned char)rand_r(&seed);
            shared->names[rand_r(&seed) % 256] = (char)rand_r(&seed);
            if (frame > 100)
                ((char *)shared->slots)[(size_t)rand_r(&seed) % (4 * sizeof *shared->slots)] =
                    (char)rand_r(&seed);
        }
        if (frame == 150)
            memset(shared->functions, rand_r(&seed), sizeof shared->functions);
        if (frame == 180)
            memset(shared, rand_r(&seed), offsetof(struct fw_shared, name_slots));
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    static const struct named_case cases[] = {
        {"threads", threads},
        {"too-many-threads", too_many_threads},
        {"cancel", cancel},
        {"mutex-kinds", mutex_kinds},
        {"forks", forks},
        {"unload", unload},
        {"signals", signals},
        {"sleeps", sleeps},
        {"descriptors", descriptors},
        {"full-ring", full_ring},
        {"scribble", scribble},
    };
    return run_case(cases, sizeof cases / sizeof *cases, argv);
}
