/* The command line, and what it says to bad input. */
#include "tests/support/support.h"

static const char *const mistakes[][2] = {
    {"frobnicate", "unknown command 'frobnicate'"},
    {"sweep", "needs -x"},
    {"sweep -x warps=1:4", "unknown axis 'warps'"},
    {"sweep -x threads", "not AXIS=RANGE"},
    {"sweep -x threads=9:1", "reversed"},
    {"sweep -x threads=1:99999999999999999999", "overflows"},
    {"sweep -x local=9000000000G", "overflows"},
    {"sweep -x threads=1:9:0", "step is zero"},
    {"sweep -x threads=0:9:x2", "start above 0"},
    {"sweep -x threads=-1:4", "not a whole number"},
    {"sweep -x threads=1.5", "not a whole number"},
    {"sweep -x threads=1,,2", "not a whole number"},
    {"sweep -x grid.x=1:2G", "limit is 50000000 cells"},
    {"sweep -x grid.x=1:9999 -y grid.y=1:9999", "limit is 50000000"},
    {"sweep -x static-shared=1:48K", "49152 kernels, and the limit is 4096"},
    {"sweep -x grid.x=1 -y grid.y=1 -z grid.z=1:2000", "2000 planes"},
    {"sweep -x threads=1 -y block.x=1", "set the same thing"},
    {"sweep -x args=4 -y params=16", "set the same thing"},
    {"sweep -x threads=1 -z regs=32", "-z needs -y"},
    {"sweep -x regs=32 --null", "regs cannot be swept"},
    {"sweep -x threads=1 --block 1x2x3x4", "more than three"},
    {"sweep -x threads=1 --block 32by32", "not a shape"},
    {"sweep -x threads=1 --block 1,024", "not thousands"},
    {"sweep -x threads=1 --local 4KBs", "not a whole number"},
    {"sweep -x threads=1 -y regs=32 -z grid.x=1,2 -o x.png", "one plane"},
    {"sweep -x threads=1 --measure joules", "choose from blocks-per-sm, occupancy"},
    {"sweep -x threads=1 --measure sms-used --model 9.0", "only a GPU can tell"},
    {"sweep -x threads=1 --measure occupancy --null", "cannot count blocks"},
    {"sweep -x grid.x=1:2M --measure occupancy", "the limit with --measure"},
    {"sweep -x amount=1", "cannot be swept"},
    {"verify --expect gpus=8", "a key of devices, name"},
    {"verify --expect memory=80000", "give a unit"},
    {"run --expect sms=132", "go with --baseline"},
    {"repro --required-cluster 2", "9.0 or later"},
    {"repro --required-block 32 --launch-bounds 32", "no kernel can be built"},
    {"sweep -x threads=1 --ptx-isa 8", "not a version"},
    {"sweep -x threads=1 --api opencl", "neither runtime nor driver"},
    {"sweep -x threads=1 --device first", "not an index"},
    {"sweep -x threads=1 --symbols p", "two different characters"},
    {"sweep -x threads=1 --format png", "choose from ascii|json|csv"},
    {"sweep -x threads=1 --model 8.6 --device 0", "give one of them"},
    {"sweep -x threads=1 --sms 4", "goes with --model"},
    {"sweep -x threads=1 --model 4.2", "no limits are documented"},
    {"sweep -x threads=1 --model Voodoo2", "give its compute capability"},
    {"explain --model 'GTX 280M'", "give its compute capability"},
    {"sweep -x threads=1 --model titan", "ambiguous"},
    {"sweep -x grid.x=1 --cooperative --model 8.6", "--sms"},
    {"sweep -x threads=1 -o missing/out.json", "cannot write missing/out.json"},
    {"run -o .", "it is a folder"},
    {"run blocks", "unknown probe 'blocks'"},
    {"run --device all -o one.json", "needs {device}"},
    {"run --strict", "go with --baseline"},
    {"run --baseline missing.json", "cannot read missing.json"},
    {"plot", "needs a results file"},
    {"plot $RECORDINGS/h100.json blocks", "no probe or plane named 'blocks'"},
    {"plot $RECORDINGS/h100.json --format svg", "name a folder"},
    {"plot $RECORDINGS/h100.json --format svg -o all.svg", "must name a folder"},
    {"verify $RECORDINGS/h100.json --device 1", "either reads a file or measures"},
    {"diff $RECORDINGS/h100.json", "needs two files"},
    {"diff . .", "holds no results files"},
    {"repro --regs 300", "no kernel can be built"},
    {"list gpus", "one of: probes"},
};

/* The device is broken, so any GPU work would end in exit 3. */
TEST_EACH(a_mistake_gets_one_message_before_any_gpu_work, COUNT_OF(mistakes))
{
    use_test_device("broken=999");
    EXPECT_EXIT(2, "shmoo %s", mistakes[_i][0]);
    EXPECT_MESSAGE(mistakes[_i][1]);
    ck_assert_str_eq(strchr(last_messages, '\n'), "\n");
    ck_assert_str_eq(last_output, "");
}

TEST(every_command_has_help_and_refuses_unknown_flags)
{
    EXPECT_EXIT(0, "for command in run sweep plot verify diff explain audit watch repro list; do "
                   "shmoo --help | grep \"^  $command \" && shmoo $command -h | grep \"^Usage: "
                   "shmoo $command\" "
                   "|| exit; shmoo $command --nonsense; [ $? = 2 ] || exit; done");
}

static const char *const absences[][2] = {
    {"devices=0", "sees no GPU"},
    {"broken=803", "did not start"},
};

TEST_EACH(without_a_gpu_nothing_is_predicted_in_its_place, COUNT_OF(absences))
{
    use_test_device(absences[_i][0]);
    EXPECT_EXIT(3, "shmoo run");
    EXPECT_MESSAGE(absences[_i][1]);
    EXPECT_MESSAGE("--model");
    ck_assert_str_eq(last_output, "");
    /* Only a broken set-up is saved. */
    EXPECT_EXIT(!strstr(absences[_i][0], "broken"), "test -e shmoo-results.json");
    EXPECT_EXIT(3, "shmoo verify");
    EXPECT_OUTPUT("Result = INCOMPLETE\n");
}

TEST(a_driver_that_cannot_be_loaded_is_named)
{
    EXPECT_EXIT(3, "echo junk > libcuda.so.1; LD_LIBRARY_PATH=. shmoo sweep -x threads=1");
    EXPECT_MESSAGE("no NVIDIA driver");
    EXPECT_MESSAGE("--model");
}

TEST(list_names_what_there_is)
{
    use_test_device("devices=2");
    EXPECT_EXIT(0, "shmoo list");
    EXPECT_OUTPUT("cooperative the largest cooperative grid");
    EXPECT_OUTPUT("static-shared static shared memory");
    EXPECT_OUTPUT("sm_121 12.1 GB10");
    EXPECT_EXIT(0, "shmoo list devices --format json");
    EXPECT_OUTPUT("\"uuid\": \"GPU-00000001-0000-0000-0000-000000000000\"");
}

TEST(output_that_cannot_be_written_is_an_error)
{
    EXPECT_EXIT(3, "shmoo sweep -x threads=1:4 --model 8.6 > /dev/full");
    EXPECT_MESSAGE("cannot write the output");
}
