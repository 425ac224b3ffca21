#include "base/janitor.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REMOVAL_TRIES = 20,
    RETRY_US = 50000
};

/* A process group, or else a path. */
typedef struct {
    bool held;
    pid_t group;
    char path[PATH_MAX];
} Charge;

static struct {
    pid_t owner, pid;
    int socket;
    size_t users;
} janitor;

static void clear_away(const Charge *charges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (charges[i].group)
            kill(-charges[i].group, SIGKILL);
    /* A dying compiler may still add a file to its folder. */
    FOR_EACH (charge, charges, count) {
        for (int tries = 0; tries < REMOVAL_TRIES && access(charge->path, F_OK) == 0; tries++) {
            usleep(tries ? RETRY_US : 0);
            file_remove_tree(charge->path);
        }
    }
}

_Noreturn static void serve(int socket)
{
    interrupt_ignore();
    signal(SIGQUIT, SIG_IGN);
    /* So that `killall shmoo` spares it. */
    prctl(PR_SET_NAME, "shmoo-janitor");
    Charge *charges = NULL;
    size_t count = 0;
    for (Charge news; recv(socket, &news, sizeof news, 0) > 0;) {
        size_t at = 0;
        while (at < count &&
               (charges[at].group != news.group || !text_equal(charges[at].path, news.path)))
            at++;
        if (news.held)
            *ARRAY_PUSH(charges, count) = news;
        else if (at < count)
            charges[at] = charges[--count];
    }
    clear_away(charges, count);
    _exit(0);
}

/* Without a janitor the work goes on, and only a kill would leave anything behind. */
static void start(void)
{
    int ends[2] = {-1, -1};
    bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    janitor.pid = connected ? fork() : -1;
    if (janitor.pid == 0) {
        close(ends[0]);
        serve(ends[1]);
    }
    /* What kills the owner's whole group must miss it. */
    if (janitor.pid > 0)
        setpgid(janitor.pid, janitor.pid);
    if (connected)
        close(ends[1]);
    janitor.socket = ends[0];
    janitor.owner = getpid();
    janitor.users = 0;
}

void janitor_begin(void)
{
    if (janitor.users == 0 || janitor.owner != getpid())
        start();
    janitor.users++;
}

void janitor_end(void)
{
    if (--janitor.users > 0 || janitor.socket < 0)
        return;
    shutdown(janitor.socket, SHUT_RDWR);
    close(janitor.socket);
    if (janitor.pid > 0)
        waitpid(janitor.pid, NULL, 0);
}

static void tell(bool held, pid_t group, const char *path)
{
    Charge charge = {held, group};
    snprintf(charge.path, sizeof charge.path, "%s", path);
    send(janitor.socket, &charge, offsetof(Charge, path) + strlen(charge.path) + 1, MSG_NOSIGNAL);
}

void janitor_hold_path(const char *path)
{
    janitor_begin();
    tell(true, 0, path);
}

void janitor_release_path(const char *path)
{
    tell(false, 0, path);
    janitor_end();
}

void janitor_hold_group(pid_t group)
{
    tell(true, group, "");
}

void janitor_release_group(pid_t group)
{
    tell(false, group, "");
}
