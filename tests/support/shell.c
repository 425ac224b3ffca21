#include "base/json.h"
#include "base/process.h"
#include "tests/support/support.h"

#include <dlfcn.h>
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

void preload(const char *library)
{
    const char *others = getenv("LD_PRELOAD");
    AUTO_FREE char *list =
        text_format("%s/tests/%s.so %s", getenv("SHMOO_BUILD"), library, others ? others : "");
    setenv("LD_PRELOAD", list, 1);
}

void use_test_device(const char *settings)
{
    AUTO_FREE char *folder = text_format("%s/tests/driver", getenv("SHMOO_BUILD"));
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("TEST_DEVICE", settings, 1);
    preload("quiet_host");
    unsetenv("CUDA_VISIBLE_DEVICES");
    /* Without a toolkit the route is jit, whichever toolkit built the tests. */
    setenv("CUDA_HOME", "/nonexistent", 1);
}

/* LD_LIBRARY_PATH is read only when a program starts. */
void load_test_device(void)
{
    AUTO_FREE char *path = text_format("%s/tests/driver/libcuda.so.1", getenv("SHMOO_BUILD"));
    ck_assert_msg(dlopen(path, RTLD_NOW), "%s", dlerror());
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

void expect_words(const char *text, const char *list, bool wanted)
{
    AUTO_FREE char *copy = text_copy(list);
    for (char *rest = copy, *words; (words = strsep(&rest, ";"));)
        ck_assert_msg(!*words || has_words(text, words) == wanted, "%s: '%s' is %s:\n%.3000s",
                      row[0], words, wanted ? "not in" : "in", text);
}

void expect_command_row(void)
{
    enum {
        ID,
        COMMAND,
        EXITS,
        WANTED,
        UNWANTED
    };
    int status = shell("cp $INPUTS/kernels/* $INPUTS/logs/* . && { %s; } 2>&1", row[COMMAND]);
    ck_assert_msg(status < 10 && strchr(row[EXITS], '0' + status), "%s: exit %d\n%.3000s", row[ID],
                  status, last_output);
    expect_words(last_output, row[WANTED], true);
    expect_words(last_output, row[UNWANTED], false);
}

static Phrase figure_at(json_t *check, const char *key)
{
    json_t *value = json_object_get(check, key);
    return json_is_number(value) ? number_text(json_number_value(value)) : phrase("-");
}

const char *last_checks(void)
{
    static Bytes lines;
    json_t *root = json_loads(last_output, 0, NULL);
    json_t *checks = json_object_get(root, "checks");
    ck_assert_msg(json_is_array(checks), "no checks in:\n%.1500s", last_output);
    free(lines.data);
    FILE *out = text_stream(&lines);
    for (size_t i = 0; i < json_array_size(checks); i++) {
        json_t *check = json_array_get(checks, i);
        json_t *device = json_object_get(check, "device");
        Phrase figures =
            phrase(" %s %s", figure_at(check, "from").text, figure_at(check, "to").text);
        fprintf(out, "%s %s %s%s%s on ", json_text_at(check, "kind"), json_text_at(check, "id"),
                json_text_at(check, "result"),
                json_is_true(json_object_get(check, "waived")) ? " waived" : "",
                text_equal(figures.text, " - -") ? "" : figures.text);
        if (*json_text_at(device, "host"))
            fprintf(out, "%s/%s\n", json_text_at(device, "host"), figure_at(device, "index").text);
        else
            fprintf(out, "%s\n", json_text_at(device, "model"));
    }
    fclose(out);
    json_decref(root);
    return lines.data;
}
