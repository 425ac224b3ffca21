#include "base/interrupt.h"

#include "base/memory.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction previous[COUNT_OF(signals)];
static volatile sig_atomic_t interrupted;

static sighandler_t inherited_child_action, inherited_file_size_action;

void interrupt_prepare(void)
{
    inherited_child_action = signal(SIGCHLD, SIG_DFL);
    inherited_file_size_action = signal(SIGXFSZ, SIG_IGN);
}

void interrupt_restore_inherited(void)
{
    signal(SIGCHLD, inherited_child_action);
    signal(SIGXFSZ, inherited_file_size_action);
}

static void remember(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &previous[i]);
        /* Under nohup a hang-up must stay harmless. */
        if (signals[i] != SIGHUP || previous[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

void interrupt_release(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &previous[i], NULL);
    interrupted = 0;
}

bool interrupt_check(Error *error)
{
    return !interrupted || FAIL_UNAVAILABLE(error, "interrupted");
}
