#include "base/file.h"
#include "base/output.h"
#include "tests/support/support.h"

#include <unistd.h>

enum {
    TIMEOUT_S = 300
};

static Registration registrations[512];
static size_t registration_count;
static char *scratch;
const char *row[8];

void support_register(Registration registration)
{
    if (registration_count == COUNT_OF(registrations))
        abort();
    registrations[registration_count++] = registration;
}

/* The lines after the heading. */
static char *read_table(const char *name)
{
    AUTO_FREE char *path = text_format("%s/%s", getenv("INPUTS"), name);
    Bytes text;
    Error error = {0};
    if (!file_read_text(path, MIB, &text, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(2);
    }
    AUTO_FREE char *whole = text.data;
    return text_copy(strchr(whole, '\n') + 1);
}

static int count_rows(const char *table)
{
    AUTO_FREE char *rows = read_table(table);
    int count = 0;
    for (const char *at = rows; (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

void support_take_row(const char *table, int index)
{
    AUTO_FREE char *rows = read_table(table);
    char *rest = rows;
    char *line = NULL;
    for (int i = 0; i <= index; i++)
        line = strsep(&rest, "\n");
    for (size_t column = 0; line && column < COUNT_OF(row); column++)
        row[column] = text_replace(strsep(&line, "\t"), "\\n", "\n");
}

static void enter_own_folder(void)
{
    AUTO_FREE char *folder = text_format("%s/%d", scratch, getpid());
    AUTO_FREE char *temporary = text_format("%s.tmp", folder);
    Error error = {0};
    ck_assert(file_make_folders(folder, &error) && file_make_folders(temporary, &error));
    ck_assert_int_eq(chdir(folder), 0);
    setenv("TMPDIR", temporary, 1);
}

static void set_variable(const char *name, char *value)
{
    setenv(name, value, 1);
    free(value);
}

static SRunner *make_runner(void)
{
    SRunner *runner = srunner_create(NULL);
    TCase *tests = NULL;
    for (size_t i = 0; i < registration_count; i++) {
        const Registration *entry = &registrations[i];
        if (i == 0 || !text_equal(entry->suite, entry[-1].suite)) {
            const char *name = strrchr(entry->suite, '/') + 1;
            Suite *suite = suite_create(name);
            tests = tcase_create(name);
            tcase_set_timeout(tests, TIMEOUT_S);
            tcase_add_checked_fixture(tests, enter_own_folder, NULL);
            suite_add_tcase(suite, tests);
            srunner_add_suite(runner, suite);
        }
        tcase_add_loop_test(tests, *entry->test, 0,
                            entry->table ? count_rows(entry->table) : entry->repeats);
    }
    return runner;
}

int main(void)
{
    const char *build = getenv("SHMOO_BUILD");
    const char *source = getenv("SHMOO_SOURCE");
    const char *cuda = getenv("CUDA_HOME");
    Error error = {0};
    scratch = build && source && cuda ? output_make_scratch_folder(&error) : NULL;
    if (!scratch) {
        fprintf(stderr, "%s\n", error.kind ? error.message : "run the tests through make");
        return 2;
    }
    set_variable("PATH", text_format("%s:%s/bin:%s:%s/build/toolkit/cuobjdump/nvidia/cu13/bin",
                                     build, cuda, getenv("PATH"), source));
    set_variable("RECORDINGS", text_format("%s/tests/recordings", source));
    set_variable("INPUTS", text_format("%s/tests/inputs", source));
    const char *cache = getenv("SHMOO_TEST_CACHE");
    set_variable("XDG_CACHE_HOME", cache ? text_copy(cache) : text_format("%s/cache", scratch));
    /* A sanitizer's report must not pass for one of shmoo's own exit codes. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);

    check_set_max_msg_size(16384);
    SRunner *runner = make_runner();
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    output_drop_scratch_folder(scratch);
    return passed ? 0 : 1;
}
