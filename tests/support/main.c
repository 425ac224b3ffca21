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

void support_register(Registration registration)
{
    if (registration_count == COUNT_OF(registrations))
        abort();
    registrations[registration_count++] = registration;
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
        tcase_add_loop_test(tests, *entry->test, 0, entry->repeats);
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
