/* A library for LD_PRELOAD that brings about what a test cannot wait for, or needs root for.
 * $TEST_CLOCK_SPEED makes the clock that many times faster. In the folder $TEST_FULL_FOLDER no file
 * grows past $TEST_ROOM bytes. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long setting(const char *name, long usual)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    const int64_t billion = 1000000000;
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC) {
        int64_t ns = (time->tv_sec * billion + time->tv_nsec) * setting("TEST_CLOCK_SPEED", 1);
        *time = (struct timespec){ns / billion, ns % billion};
    }
    return status;
}

static bool is_on_the_full_disk(int descriptor)
{
    const char *folder = getenv("TEST_FULL_FOLDER");
    char entry[64];
    char target[PATH_MAX] = "";
    snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
    return folder && readlink(entry, target, sizeof target - 1) > 0 &&
           strncmp(target, folder, strlen(folder)) == 0;
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (is_on_the_full_disk(descriptor)) {
        long room = setting("TEST_ROOM", 0) - lseek(descriptor, 0, SEEK_CUR);
        if (room <= 0) {
            errno = ENOSPC;
            return -1;
        }
        size = size < (size_t)room ? size : (size_t)room;
    }
    return syscall(SYS_write, descriptor, bytes, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
