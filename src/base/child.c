#include "base/child.h"

#include "base/interrupt.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* All but those of this process's own faults, and the stops, which reach the whole group. */
static sigset_t passed_signals(void)
{
    static const int usual[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1, SIGUSR2,
                                SIGALRM, SIGABRT, SIGXCPU,  SIGPROF, SIGPWR,  SIGVTALRM,
                                SIGIO,   SIGPIPE, SIGWINCH, SIGCONT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        sigaddset(&set, usual[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&set, number);
    return set;
}

void child_ignore_signals(void)
{
    sigset_t set = passed_signals();
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&set, number) == 1)
            signal(number, SIG_IGN);
}

static void restore_signals(const void *mask)
{
    interrupt_restore_inherited();
    sigprocmask(SIG_SETMASK, mask, NULL);
}

/* What the terminal sends to this process group has reached the child, unless it has left. */
static bool has_reached(pid_t child, const siginfo_t *signal)
{
    int number = signal->si_signo;
    if (signal->si_code != SI_KERNEL)
        return signal->si_pid == child;
    return getpgid(child) == getpgrp() &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH);
}

bool child_run(const char *const *words, int announce, int *status, Error *error)
{
    sigset_t awaited = passed_signals();
    sigset_t before;
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t child = process_start(words, restore_signals, &before);
    if (child < 0)
        error_set(error, ERROR_INPUT, "cannot run %s: %s", words[0], strerror(errno));
    else
        (void)!write(announce, "", 1);
    /* The other end of a pipe must see the child close it. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    while (child > 0 && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t signal;
        int number = sigwaitinfo(&awaited, &signal);
        if (number > 0 && number != SIGCHLD && !has_reached(child, &signal))
            kill(child, number);
    }
    /* A signal that is still pending came for the child, and must not cost the closing report. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child > 0;
}

void child_share_death(int status)
{
    if (!WIFSIGNALED(status))
        return;
    /* A second core file would overwrite the child's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigset_t none;
    sigemptyset(&none);
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(WTERMSIG(status));
}
