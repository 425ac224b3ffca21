#include "base/cleanup.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <limits.h>
#include <signal.h>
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
} Leftover;

static struct {
    pid_t owner, pid;
    int socket;
    size_t users;
} helper;

static void clear_away(const Leftover *leftovers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (leftovers[i].group)
            kill(-leftovers[i].group, SIGKILL);
    /* A dying compiler may still add a file to its folder. */
    FOR_EACH (leftover, leftovers, count) {
        for (int tries = 0; tries < REMOVAL_TRIES && access(leftover->path, F_OK) == 0; tries++) {
            usleep(tries ? RETRY_US : 0);
            file_remove_tree(leftover->path);
        }
    }
}

_Noreturn static void serve(int socket)
{
    interrupt_ignore();
    signal(SIGQUIT, SIG_IGN);
    /* With a name of its own, the helper survives `killall shmoo`. */
    prctl(PR_SET_NAME, "shmoo-janitor");
    Leftover *leftovers = NULL;
    size_t count = 0;
    for (Leftover message; recv(socket, &message, sizeof message, 0) > 0;) {
        size_t at = 0;
        while (at < count && (leftovers[at].group != message.group ||
                              !text_equal(leftovers[at].path, message.path)))
            at++;
        if (message.held)
            *ARRAY_PUSH(leftovers, count) = message;
        else if (at < count)
            leftovers[at] = leftovers[--count];
    }
    clear_away(leftovers, count);
    _exit(0);
}

/* Without the helper the work goes on, and only a kill would leave anything behind. */
static void start(void)
{
    int ends[2] = {-1, -1};
    bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    helper.pid = connected ? fork() : -1;
    if (helper.pid == 0) {
        close(ends[0]);
        serve(ends[1]);
    }
    /* A signal to the owner's whole process group must not reach the helper. */
    if (helper.pid > 0)
        setpgid(helper.pid, helper.pid);
    if (connected)
        close(ends[1]);
    helper.socket = ends[0];
    helper.owner = getpid();
    helper.users = 0;
}

void cleanup_begin(void)
{
    if (helper.users == 0 || helper.owner != getpid())
        start();
    helper.users++;
}

void cleanup_end(void)
{
    if (--helper.users > 0 || helper.socket < 0)
        return;
    shutdown(helper.socket, SHUT_RDWR);
    close(helper.socket);
    if (helper.pid > 0)
        waitpid(helper.pid, NULL, 0);
}

static void tell(bool held, pid_t group, const char *path)
{
    Leftover leftover = {held, group};
    snprintf(leftover.path, sizeof leftover.path, "%s", path);
    send(helper.socket, &leftover, offsetof(Leftover, path) + strlen(leftover.path) + 1,
         MSG_NOSIGNAL);
}

void cleanup_hold_path(const char *path)
{
    cleanup_begin();
    tell(true, 0, path);
}

void cleanup_release_path(const char *path)
{
    tell(false, 0, path);
    cleanup_end();
}

void cleanup_hold_group(pid_t group)
{
    tell(true, group, "");
}

void cleanup_release_group(pid_t group)
{
    tell(false, group, "");
}
