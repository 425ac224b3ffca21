#include "base/process.h"
#include "tests/support/support.h"

#include <stdarg.h>
#include <unistd.h>

enum {
    TIMEOUT_MS = 280000
};

const char *last_output = "";
const char *last_messages = "";

int shell(const char *format, ...)
{
    static Command command;
    char script[8192];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(script, sizeof script, format, arguments);
    va_end(arguments);
    ck_assert_int_lt(length, sizeof script);

    command_release(&command);
    command = (Command){.words = {"bash", "-o", "pipefail", "-c", script}};
    Error error = {0};
    ck_assert_msg(process_run(&command, 1, TIMEOUT_MS, &error), "%s", error.message);
    last_output = command.output.data;
    last_messages = command.messages.data;
    return command.status;
}

static char *squeeze(const char *text)
{
    char *copy = text_copy(text);
    char *end = copy;
    for (; *text; text++)
        if (*text != ' ' || text[1] != ' ')
            *end++ = *text;
    *end = '\0';
    return copy;
}

bool has_words(const char *text, const char *part)
{
    AUTO_FREE char *haystack = squeeze(text);
    AUTO_FREE char *needle = squeeze(part);
    return strstr(haystack, needle) != NULL;
}

void use_test_device(const char *settings)
{
    AUTO_FREE char *folder = text_format("%s/tests/driver", getenv("SHMOO_BUILD"));
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("TEST_DEVICE", settings, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    /* Without a toolkit the route is jit, whichever toolkit built the tests. */
    setenv("CUDA_HOME", "/nonexistent", 1);
}

/* The test device reads registers and bytes out of the real cubins. */
void use_nvcc_route(void)
{
    AUTO_FREE char *toolkit = text_copy(getenv("CUDA_HOME"));
    use_test_device("capability=86 optin=101376 clusters=0 driver=99000");
    setenv("CUDA_HOME", toolkit, 1);
    AUTO_FREE char *folder = getcwd(NULL, 0);
    setenv("XDG_CACHE_HOME", folder, 1);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}
