#include "kernels/toolkit.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

static char *executable_in(const char *folder, const char *relative)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, relative);
    if (access(path, X_OK) != 0)
        return NULL;
    /* It must still be found from another working folder, under the name that it was found by. */
    AUTO_FREE char *absolute = realpath(folder, NULL);
    return absolute ? text_format("%s/%s", absolute, relative) : NULL;
}

char *toolkit_find(const char *program)
{
    const char *home = getenv("CUDA_HOME");
    const char *path = getenv("PATH");
    char *found = home && *home ? toolkit_find_in(home, program) : NULL;
    AUTO_FREE char *folders = text_format("%s:/usr/local/cuda/bin", path ? path : "");
    for (char *rest = folders; rest && !found;)
        found = executable_in(strsep(&rest, ":"), program);
    return found;
}

char *toolkit_find_in(const char *home, const char *program)
{
    return executable_in(home, phrase("bin/%s", program).text);
}
