#include "base/interrupt.h"

#include "base/memory.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction previous[COUNT_OF(signals)];
static volatile sig_atomic_t interrupted;

static struct {
    int number;
    sighandler_t own, inherited;
} settings[] = {{SIGCHLD, SIG_DFL}, {SIGXFSZ, SIG_IGN}, {SIGPIPE, SIG_IGN}};

void interrupt_prepare(void)
{
    FOR_EACH (setting, settings, COUNT_OF(settings))
        setting->inherited = signal(setting->number, setting->own);
}

void interrupt_restore_inherited(void)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        signal(settings[i].number, settings[i].inherited);
}

void interrupt_ignore(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], SIG_IGN);
}

static void remember(int signal_number UNUSED)
{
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
