#include "base/timing_lock.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    POLL_US = 20000
};

static int own_lock = -1;

int timing_lock_open(int file)
{
    /* A lock belongs to an open file, so each process needs the file opened anew. */
    int lock = open(phrase("/proc/self/fd/%d", file).text, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_SH);
    return lock;
}

void timing_lock_adopt(int lock)
{
    own_lock = lock;
}

/* This needs no timeout, because every wait of the lock's holder has one. */
static bool relock(int kind, Error *error)
{
    if (own_lock < 0)
        return true;
    flock(own_lock, LOCK_UN);
    while (flock(own_lock, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!interrupt_check(error))
            return false;
        usleep(POLL_US);
    }
    return true;
}

bool timing_lock_acquire(Error *error)
{
    return relock(LOCK_EX, error);
}

bool timing_lock_release(Error *error)
{
    return relock(LOCK_SH, error);
}
