#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    LINE_WIDTH = 56
};

void progress_show(const char *activity, size_t done, size_t total)
{
    if (!isatty(STDERR_FILENO) || total == 0)
        return;
    int filled = (int)(done * BAR_WIDTH / total);
    fprintf(stderr, "\r[%-*.*s] %3zu%% %-16.16s", BAR_WIDTH, filled,
            "##############################", done * 100 / total, activity);
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
