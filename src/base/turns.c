#include "base/turns.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    POLL_US = 20000
};

static int own_seat = -1;

int turns_take_seat(int table)
{
    /* A lock belongs to an open file, so each process needs the file opened anew. */
    int seat = open(phrase("/proc/self/fd/%d", table).text, O_RDONLY | O_CLOEXEC);
    flock(seat, LOCK_SH);
    return seat;
}

void turns_sit(int seat)
{
    own_seat = seat;
}

/* The others' own waits are bounded, so this one is too. */
static bool relock(int kind, Error *error)
{
    if (own_seat < 0)
        return true;
    flock(own_seat, LOCK_UN);
    while (flock(own_seat, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!interrupt_check(error))
            return false;
        usleep(POLL_US);
    }
    return true;
}

bool turns_begin_alone(Error *error)
{
    return relock(LOCK_EX, error);
}

bool turns_end_alone(Error *error)
{
    return relock(LOCK_SH, error);
}
