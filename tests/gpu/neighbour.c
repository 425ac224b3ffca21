/* Measuring beside another job that holds GPU memory. */
#include "base/process.h"
#include "gpu/context.h"
#include "tests/support/support.h"

#include <unistd.h>

/* Returns once the job has left only `free_bytes`. It ends with the test. */
static pid_t start_neighbour(int64_t free_bytes)
{
    int ready[2];
    ck_assert_int_eq(pipe(ready), 0);
    pid_t pid = process_fork();
    if (pid == 0) {
        static Channel channel = {.selector = "0", .api = API_DRIVER};
        static Context context;
        context.channel = &channel;
        bool holds =
            context_open(&context, &channel.error) && context_leave_free(&context, free_bytes);
        if (write(ready[1], &holds, 1) == 1)
            pause();
        _exit(0);
    }
    close(ready[1]);
    bool holds = false;
    ck_assert(read(ready[0], &holds, 1) == 1 && holds);
    return pid;
}

TEST(a_default_run_fits_in_2_gib)
{
    EXPECT_EXIT(0, "shmoo run -o alone.json");
    pid_t neighbour = start_neighbour(2 * GIB);
    EXPECT_EXIT(0, "shmoo run -o beside.json && shmoo diff --strict alone.json beside.json");
    process_kill(neighbour);
}

TEST(too_little_memory_is_a_reason_to_skip_and_not_a_limit)
{
    pid_t neighbour = start_neighbour(900 * MIB);
    EXPECT_EXIT(3, "shmoo verify -o run.json");
    process_kill(neighbour);
    EXPECT_OUTPUT("too little GPU memory was free");
    EXPECT_OUTPUT("Result = INCOMPLETE");
    EXPECT_NOT_IN(last_output, "Findings");
}

TEST(a_busy_job_causes_no_finding_and_no_difference)
{
    EXPECT_EXIT(0, "shmoo run -o alone.json");
    EXPECT_EXIT(0, "coproc $SHMOO_BUILD/tests/programs/busy; trap 'kill $COPROC_PID' EXIT; read "
                   "<&${COPROC[0]}; "
                   "shmoo verify -o beside.json && shmoo diff alone.json beside.json");
    EXPECT_OUTPUT("in residency/regs only one launch in 7");
    EXPECT_NOT_IN(last_output, "Warnings");
    EXPECT_EXIT(3, "shmoo diff --strict alone.json beside.json");
    EXPECT_OUTPUT("host times are skipped");
}
