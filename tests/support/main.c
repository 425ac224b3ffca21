#include "base/clock.h"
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

/* A suite is a file, and is named after it. */
static bool is_in_suite(const Registration *entry, const char *suite)
{
    return text_ends_with(entry->suite, phrase("/%s.c", suite).text);
}

/* The suite "soak" is the long tests of all files, and "all" is everything. */
static SRunner *make_runner(const char *name)
{
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_add_checked_fixture(tests, enter_own_folder, NULL);
    suite_add_tcase(suite, tests);
    const char *name_part = getenv("TESTS");
    FOR_EACH (entry, registrations, registration_count) {
        bool belongs = entry->is_soak ? text_equal(name, "soak") : is_in_suite(entry, name);
        if ((belongs || text_equal(name, "all")) &&
            (!name_part || strstr((*entry->test)->name, name_part)))
            tcase_add_loop_test(tests, *entry->test, 0,
                                entry->table ? count_rows(entry->table) : entry->repeats);
    }
    return srunner_create(suite);
}

/* Ends with one line, so that suites which run side by side show their progress. */
static bool run_suite(const char *name)
{
    SRunner *runner = make_runner(name);
    int64_t start_ms = clock_now_ms();
    srunner_run_all(runner, CK_SILENT);
    int count = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    if (failed)
        srunner_print(runner, CK_NORMAL);
    printf("%-4s %-18s %3d of %3d tests passed in %.0f s\n", failed || !count ? "FAIL" : "ok", name,
           count - failed, count, (double)(clock_now_ms() - start_ms) / 1000);
    srunner_free(runner);
    return count > 0 && failed == 0;
}

int main(int argc, char **argv)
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
    setenv("ASAN_OPTIONS", "exitcode=99:verify_asan_link_order=0", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);

    check_set_max_msg_size(16384);
    bool passed = run_suite(argc > 1 ? argv[1] : "all");
    output_drop_scratch_folder(scratch);
    return passed ? 0 : 1;
}
