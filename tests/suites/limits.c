/* Input past a stated limit is refused by name, within 1 GB of memory. */
#include "tests/support/support.h"

/* ASan reserves far more address space than it uses. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED ""
#else
#define CAPPED "ulimit -v 1000000; "
#endif

/* `plane COUNT AXES ROWS` prints a results file of that many equal sweeps. */
#define PLANES                                                                                     \
    "plane() { shmoo sweep -x threads=1 --model 9.0 --format json | sed '/\"sweeps\"/,$d'; "       \
    "echo '\"sweeps\": ['; for i in $(seq $1); do [ $i = 1 ] || echo ,; "                          \
    "echo '{\"probe\": \"p\", \"name\": \"'$NAME$i'\", \"title\": \"\", \"launch\": \"\", "        \
    "\"axes\": ['$2'], "                                                                           \
    "\"budget\": {\"launch_ms\": 1, \"takes_memory\": true}, \"rows\": [\"'\"$3\"'\"]}'; done; "   \
    "echo '], \"edges\": [], \"observations\": [], \"omissions\": [], \"notes\": []}'; }; "

static const char *const excesses[][3] = {
    {"truncate -s 20G big", "plot big", "larger than the limit of 32 MiB"},
    {":", "plot <(yes)", "larger than the limit of 32 MiB"},
    {"{ echo [; yes {}, | head -c 30M; } > big", "plot big", "200000 lists and objects"},
    {"{ echo [; yes 0, | head -c 30M; } > big", "plot big", "limit of 3000000 values"},
    {"yes [ | head -c 100K > big", "plot big", "maximum parsing depth"},
    {"plane 1 '\"grid.x=1:40M\",\"grid.y=1:40M\"' '41943040: 41943040*0' > big", "plot big",
     "the limit is 50000000"},
    {"plane 2 '\"grid.x=1:40M\"' '1: 41943040*0' > big", "verify big", "over 50000000 cells"},
    {"plane 1 '\"grid.x=1:2\",\"grid.y=1:20M\"' '20971520: 1*0 1*1' | sed 's/\"kinds\": "
     "./&{\"outcome\": \"wrong\"},/' > big",
     "plot big", "over 16000000 runs"},
    {"plane 5 '\"grid.x=1\",\"grid.y=1\",\"grid.z=1:1024\"' '1024: 1*0' > big", "plot big",
     "over 4096 planes"},
    {"plane 50 \"\\\"grid.x=$(printf 1:1000,%.0s {1..999})1\\\"\" '1: 1000*0' > big", "plot big",
     "list over 4000000 values"},
    {"NAME=$(printf %0200d) plane 1 '\"grid.x=1\"' '1: 1*0' > big", "plot big",
     "limit of 100 bytes"},
    {"yes '# comment' | head -c 2M > big", "diff a b --allow big",
     "larger than the limit of 1 MiB"},
    {"yes | head -c 64K > big; truncate -s 3G big", "audit big", "limit of 2 GiB"},
    {":", "audit <(yes | tr -d '\\n')", "line 1 is longer than the limit of 1 MiB"},
    {"seq 1000001 | sed \"s/.*/Compiling entry function 'k&' for 'sm_90'\\nUsed 9 registers/\" > "
     "big",
     "audit big", "over 1000000 kernels"},
    {"seq 2000 | sed 's/.*/Used 9 registers, & bytes smem/' > big", "audit big",
     "over 1000 different reports"},
    {"name=$(printf %0900000d)",
     "audit <(for i in {1..400}; do echo \"Compiling entry function 'k$i$name' for 'sm_90'\"; echo "
     "Used 9 registers; done)",
     "names take over 256 MiB"},
    {":", "sweep --model 9.0 -x grid.x=1:2M,5", "the limit for a list is 1000000"},
};

TEST_EACH(an_excess_is_refused_by_name, COUNT_OF(excesses))
{
    EXPECT_EXIT(2, PLANES "%s; " CAPPED "shmoo %s", excesses[_i][0], excesses[_i][1]);
    EXPECT_MESSAGE(excesses[_i][2]);
}

TEST(the_largest_plane_opens_within_the_cap)
{
    EXPECT_EXIT(0, PLANES "plane 1 '\"grid.x=1:50000000\"' '1: 50000000*0' > big; " CAPPED
                          "shmoo plot big");
    EXPECT_OUTPUT("pass (50000000)");
}

TEST(a_file_that_could_not_be_opened_again_is_not_saved)
{
    EXPECT_EXIT(3, "echo precious > run.json; shmoo sweep -x threads=1 -y grid.x=1:3000000 "
                   "--cluster 2 --model 9.0 -o run.json");
    EXPECT_MESSAGE("run.json was not saved");
    EXPECT_OUTPUT("pass (1500000)");
    EXPECT_EXIT(0, "grep precious run.json");
}

#ifndef __SANITIZE_ADDRESS__
TEST(running_out_of_memory_is_an_error_and_no_shorter_result)
{
    EXPECT_EXIT(3, "seq 50000 | sed \"s/.*/Compiling entry function 'k&' for 'sm_90'\\nUsed 9 "
                   "registers/\" > log; "
                   "ulimit -v 80000; shmoo audit log --format csv");
    ck_assert_str_eq(last_messages, "shmoo: out of host memory\n");
    ck_assert_str_eq(last_output, "");
}
#endif
