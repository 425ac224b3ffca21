/* Full disks, closed pipes, broken tools and kills. Nothing saved is lost, and nothing stays. */
#include "base/random.h"
#include "tests/support/support.h"

#include <unistd.h>

#define COMPILING "shmoo sweep --compiler nvcc --api driver -x regs=24:40 -y threads=1:1056:32 "

/* Every process of a test inherits its TMPDIR, which is how leftovers are found. */
static void expect_nothing_stays(void)
{
    EXPECT_EXIT(
        0,
        "leftovers() { ls -A $TMPDIR; find . -name '.shmoo-*'; "
        "grep -lszx TMPDIR=\"$TMPDIR\" /proc/[0-9]*/environ | cut -d/ -f3 | "
        "while read -r pid; do grep -sxE 'shmoo.*|nvcc|ptxas|gnuplot|stuck' /proc/$pid/comm; done; "
        "readlink /proc/[0-9]*/cwd | grep -F \"$TMPDIR\"; }; "
        "for _ in {1..100}; do [ -z \"$(leftovers)\" ] && exit 0; sleep 0.1; done; leftovers; exit "
        "1");
}

static void use_failure(const char *name, const char *value)
{
    preload("io_failures");
    setenv(name, value, 1);
}

static void fill_disk(const char *folder, const char *room_bytes)
{
    EXPECT_EXIT(0, "mkdir -p %s && echo precious > %s/run.json", folder, folder);
    AUTO_FREE char *path = realpath(folder, NULL);
    use_failure("TEST_FULL_FOLDER", path);
    setenv("TEST_ROOM", room_bytes, 1);
}

static void expect_file_spared(void)
{
    EXPECT_EXIT(0, "grep -x precious disk/run.json && ls -A disk");
    ck_assert_str_eq(last_output, "precious\nrun.json\n");
    expect_nothing_stays();
}

TEST(a_full_disk_is_found_before_measuring)
{
    use_test_device("broken=999");
    fill_disk("disk", "0");
    EXPECT_EXIT(2, "shmoo run -o disk/run.json");
    ck_assert_str_eq(last_messages, "shmoo: cannot write disk/run.json: No space left on device\n");
    expect_file_spared();
}

static const char *const writers[] = {
    "run --quick", "plot $RECORDINGS/h100.json", "plot $RECORDINGS/h100.json block/xy --format png",
    "diff $RECORDINGS/h100.json $RECORDINGS/h200-full.json --format json", "repro"};

TEST_EACH(a_disk_that_fills_up_keeps_the_old_file, COUNT_OF(writers))
{
    use_test_device("");
    fill_disk("disk", "1000");
    EXPECT_EXIT(3, "shmoo %s -o disk/run.json", writers[_i]);
    EXPECT_MESSAGE("cannot write disk/run.json: No space left on device");
    expect_file_spared();
}

TEST(a_full_or_absent_cache_costs_nothing_but_time)
{
    use_nvcc_route();
    EXPECT_EXIT(0, COMPILING "--format csv > expected");
    EXPECT_EXIT(0, "XDG_CACHE_HOME=/proc/none " COMPILING "--format csv | cmp - expected");
    fill_disk("disk", "100");
    EXPECT_EXIT(0, "XDG_CACHE_HOME=$PWD/disk " COMPILING
                   "--format csv | cmp - expected && rmdir disk/shmoo");
    expect_file_spared();
}

TEST(a_full_or_absent_temporary_folder_is_named)
{
    use_nvcc_route();
    EXPECT_EXIT(3, "TMPDIR=/nonexistent " COMPILING);
    EXPECT_MESSAGE("/nonexistent");
    fill_disk("disk", "0");
    EXPECT_EXIT(3, "TMPDIR=$PWD/disk " COMPILING);
    EXPECT_MESSAGE("No space left on device");
    expect_file_spared();
}

TEST(a_closed_pipe_ends_quietly_and_the_results_are_saved)
{
    use_test_device("");
    EXPECT_EXIT(
        3, "shmoo sweep -x threads=1:1000 -y grid.x=1:50 --format csv -o run.json | head -n 1");
    ck_assert_str_eq(last_messages, "shmoo: saved run.json\n");
    EXPECT_EXIT(0, "grep '\"complete\": true' run.json");
    /* This run has something to say before it saves. */
    use_test_device("crash=1");
    EXPECT_EXIT(1, "{ sleep 0.2; shmoo sweep -x grid.x=1:200 -o stopped.json; } 2>&1 | true");
    EXPECT_EXIT(0, "shmoo plot stopped.json");
    expect_nothing_stays();
}

TEST(closed_streams_do_not_end_up_in_a_file)
{
    use_test_device("");
    EXPECT_EXIT(3, "shmoo sweep -x threads=1:4 -o run.json <&- >&- 2>&-");
    EXPECT_EXIT(0, "shmoo plot run.json");
    EXPECT_OUTPUT("pass (4)");
}

TEST(runs_that_share_a_cache_agree)
{
    use_nvcc_route();
    EXPECT_EXIT(0, "for run in 1 2 3; do " COMPILING "--format csv > $run & pids+=($!); done; "
                   "for pid in ${pids[@]}; do wait $pid || exit; done; " COMPILING
                   "--format csv > cached && cmp 1 2 && cmp 1 3 && cmp 1 cached && grep -c pass 1");
    ck_assert_str_eq(last_output, "544\n");
    expect_nothing_stays();
}

static const char *const corruptions[] = {"truncate -s 0 $entry", "truncate -s -1 $entry",
                                          "cp $first $entry.new; mv $entry.new $entry",
                                          "rm $entry; mkdir $entry"};

TEST_EACH(a_corrupt_cache_entry_changes_no_result, COUNT_OF(corruptions))
{
    const char *sweep =
        "shmoo sweep --compiler nvcc --api driver -x regs=64,65 --block 1024 --format csv";
    use_nvcc_route();
    EXPECT_EXIT(0,
                "%s > expected && for entry in shmoo/*; do : ${first:=$entry}; %s; done && %s | "
                "cmp - expected",
                sweep, corruptions[_i], sweep);
}

/* A tool that hangs does so in a child of its own, as nvcc would in ptxas. */
#define HANG "cp /bin/sleep $HOME/stuck; $HOME/stuck 1000 & touch $HOME/started; wait"

/* `on_query` and `on_work` are shell commands. */
static void install_tool(const char *name, const char *on_query, const char *on_work)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    setenv("HOME", here, 1);
    EXPECT_EXIT(0,
                "mkdir -p bin && printf '%%s\\n' '#!/bin/sh' 'case $1 in --version|--list*) %s;; "
                "*) %s;; esac' "
                "> bin/%s && chmod +x bin/%s",
                on_query, on_work, name, name);
}

#define ANSWERS "echo release 13.0, V13.0.0; echo sm_86"

static const char *const nvccs[][3] = {
    {"exit 1", ":", "does not tell its version"},
    {HANG, ":", "nvcc hung, and was stopped after 20 s"},
    {ANSWERS, "echo nvcc fatal : no licence >&2; exit 1", "no licence"},
    {ANSWERS, "kill -SEGV $$", "killed by signal 11"},
    {ANSWERS, "exit 0", "wrote no cubin"},
    {ANSWERS, HANG, "nvcc hung, and was stopped after 120 s"},
};

TEST_EACH(a_failing_or_hanging_nvcc_is_named, COUNT_OF(nvccs))
{
    use_nvcc_route();
    install_tool("nvcc", nvccs[_i][0], nvccs[_i][1]);
    use_failure("TEST_CLOCK_SPEED", "20");
    EXPECT_EXIT(3, "CUDA_HOME=$PWD " COMPILING "--format csv");
    EXPECT_MESSAGE(nvccs[_i][2]);
    EXPECT_NOT_IN(last_output, "rejected");
    expect_nothing_stays();
}

TEST(a_missing_nvcc_is_named_if_it_was_asked_for)
{
    use_test_device("");
    EXPECT_EXIT(3, COMPILING);
    EXPECT_MESSAGE("nvcc was not found");
}

static const char *const gnuplots[][2] = {
    {NULL, "cannot run gnuplot"},
    {"echo line 3: no such terminal >&2; exit 1", "no such terminal"},
    {"echo half a picture; kill -KILL $$", "killed by signal 9"},
    {HANG, "gnuplot hung, and was stopped after 60 s"},
};

TEST_EACH(a_missing_failing_or_hanging_gnuplot_is_named, COUNT_OF(gnuplots))
{
    if (gnuplots[_i][0])
        install_tool("gnuplot", ":", gnuplots[_i][0]);
    use_failure("TEST_CLOCK_SPEED", "20");
    EXPECT_EXIT(3,
                "echo precious > a.png; PATH=$PWD/bin:$SHMOO_BUILD%s shmoo plot "
                "$RECORDINGS/h100.json block/xy --format png -o a.png",
                gnuplots[_i][0] ? ":$PATH" : "");
    EXPECT_MESSAGE(gnuplots[_i][1]);
    EXPECT_EXIT(0, "grep precious a.png");
    expect_nothing_stays();
}

static const char *const kills[] = {"kill -KILL $!", "kill -KILL -- -$!", "kill -TERM $!",
                                    ("for pid in $(cat /proc/$!/task/*/children) $!; do ! grep -qx "
                                     "shmoo /proc/$pid/comm || kill -KILL $pid; done")};

TEST_EACH(a_killed_parent_leaves_no_compiler_and_no_folder, COUNT_OF(kills))
{
    use_nvcc_route();
    install_tool("nvcc", ANSWERS, HANG);
    EXPECT_EXIT(0,
                "set -m; CUDA_HOME=$PWD " COMPILING "& until [ -e started ]; do sleep 0.01; done; "
                "[ -n \"$(ls -A $TMPDIR)\" ] && %s && ! wait $!",
                kills[_i]);
    expect_nothing_stays();
}

/* Seeded, so that a failure can be repeated, up to the scheduler's whims. */
static double random_moment(uint64_t seed, double longest_s)
{
    return longest_s * (double)random_below(&seed, 1000) / 1000;
}

SOAK_TEST_EACH(a_parent_killed_at_a_random_moment_leaves_a_whole_file, 12)
{
    use_nvcc_route();
    EXPECT_EXIT(0,
                "cp $RECORDINGS/h100.json run.json; " COMPILING
                "-o run.json & sleep %.3f; kill -KILL $!; wait; "
                "cmp run.json $RECORDINGS/h100.json || shmoo plot run.json | grep 'pass (544)'",
                random_moment((uint64_t)_i, 1.0));
    expect_nothing_stays();
}

SOAK_TEST_EACH(a_worker_killed_at_a_random_moment_changes_no_cell, 12)
{
    const char *sweep = "shmoo sweep -x threads=1:1056 -y grid.x=1:1500 -z regs=32,128 -o";
    use_test_device("");
    EXPECT_EXIT(0, "%s calm.json", sweep);
    EXPECT_EXIT(0,
                "%s hit.json & until worker=$(grep -o '^[0-9]\\+' /proc/$!/task/$!/children) && "
                "grep -qs libcuda /proc/$worker/maps; do :; done; sleep %.3f; "
                "kill -KILL $worker && wait $! && shmoo diff calm.json hit.json --strict",
                sweep, random_moment((uint64_t)_i, 0.1));
    EXPECT_OUTPUT("Result = PASS");
    expect_nothing_stays();
}

TEST(an_interrupt_lets_the_kernels_finish_for_the_sake_of_mps)
{
    use_test_device("slow=7");
    EXPECT_EXIT(3, "shmoo sweep -x threads=7 -y grid.x=1:9 --cooperative --format csv & until [ -e "
                   "test-device-is-busy ]; do sleep 0.01; done; "
                   "kill $!; wait $!");
    EXPECT_OUTPUT("7,1,pass,");
    EXPECT_OUTPUT("7,9,skipped,");
    EXPECT_EXIT(1, "test -e test-device-is-busy");
}
