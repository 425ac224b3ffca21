/* watch on Python programs, whose launches a test library makes on the test device. */
#include "tests/support/support.h"

#define PRELUDE                                                                                    \
    "import ctypes, os, sys; sys.path.append('site-packages'); "                                   \
    "step = ctypes.CDLL(os.environ['SHMOO_BUILD'] + '/tests/guest.so').take_step\n"
#define START "step(b'start')\n"
#define WATCH "timeout 60 shmoo watch --log log -- python3 train.py"

/* Its own lines count from 2. */
static void write_program(const char *lines)
{
    use_test_device("");
#ifdef __SANITIZE_ADDRESS__
    EXPECT_EXIT(0, "mkdir bin; printf '#!/bin/sh\\nASAN_OPTIONS=detect_leaks=0:handle_segv=0 "
                   "LD_PRELOAD=%%s exec "
                   "%%s \"$@\"\\n' "
                   "$(cc -print-file-name=libasan.so) $(command -v python3) > bin/python3; chmod "
                   "+x bin/python3");
    AUTO_FREE char *path = text_format("bin:%s", getenv("PATH"));
    setenv("PATH", path, 1);
#endif
    AUTO_FREE char *text = text_format(PRELUDE "%s", lines);
    write_file("train.py", text);
}

static void install_package(const char *name)
{
    EXPECT_EXIT(0,
                "mkdir -p site-packages/%s; printf 'def call(f, *a):\\n  inner(f, *a)\\ndef "
                "inner(f, *a):\\n  f(*a)\\n' > site-packages/%s/__init__.py",
                name, name);
}

TEST(the_users_line_comes_first_and_packages_are_folded)
{
    write_program(START "import net\n"
                        "def encoder():\n"
                        "    net.call(step, b'600')\n"
                        "class Model:\n"
                        "    def __init__(self): net.call(encoder)\n"
                        "Model()\n");
    install_package("net");
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE("#1 FAILED blur(float*)\n at train.py:5 in encoder\n (2 frames in net)\n"
                   " train.py:7 in __init__\n train.py:8 in <module>\n"
                   " calling net/__init__.py:2 in call (2 frames in net)\n call cudaLaunchKernel");
    EXPECT_NOT_IN(last_messages, "take_step");
    EXPECT_EXIT(0, "head -n 1 log | jq -r '.frames[0].function, (.python_frames[0,2] | [.line, "
                   ".function, .package] | @csv)'");
    ck_assert_str_eq(last_output, "take_step\n4,\"inner\",\"net\"\n5,\"encoder\",\n");
}

TEST(one_bug_at_many_sizes_is_one_report_and_another_site_is_another)
{
    write_program(START "for size in range(70000, 70031):\n"
                        "    step(b'blocks=%d' % size); step(b'32')\n"
                        "for _ in range(300): step(b'32')\n");
    EXPECT_EXIT(0, "RANK=3 " WATCH " > /dev/null");
    EXPECT_MESSAGE(
        "#1 31 x grid-dim blur(float*)\n train.py:4 in <module>; grid 1x70000 to 1x70030; rank 3\n"
        " #2 300 x grid-dim blur(float*)\n train.py:5 in <module>; rank 3\n");
    EXPECT_NOT_IN(last_messages, "#3");
    EXPECT_EXIT(0,
                "jq -sc '[length, (.[30,31] | .report, .rank), .[32].counts[31], "
                "(now - (.[0].time | sub(\"[.][0-9]{3}Z\"; \"Z\") | fromdate) | fabs < 600)]' log");
    ck_assert_str_eq(last_output,
                     "[33,1,3,2,3,{\"number\":32,\"count\":300,\"ranks\":[3]},true]\n");
}

TEST(a_call_site_is_a_line_and_its_caller)
{
    write_program(START "def launch(): step(b'600')\n"
                        "def dive(depth): dive(depth - 1) if depth else launch()\n"
                        "for depth in range(31): dive(depth)\n"
                        "launch()\n");
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE(
        "#1 31 x registers blur(float*)\n train.py:3 in launch, from train.py:4 in dive\n"
        " #2 1 x registers blur(float*)\n train.py:3 in launch, from train.py:6 in <module>\n");
}

TEST(an_installed_entry_point_is_not_the_users_line)
{
    write_program(START "import net\nnet.call(step, b'600')\n");
    install_package("net");
    EXPECT_EXIT(0,
                "mkdir -p env/bin; mv train.py env/bin/serve; shmoo watch python3 env/bin/serve");
    EXPECT_MESSAGE("at net/__init__.py:4 in inner\n");
}

TEST(a_child_that_is_forked_during_a_failure_does_not_hang)
{
    write_program(START "import threading\n"
                        "def fail():\n"
                        "    while True: step(b'threads')\n"
                        "step(b'threads'); threading.Thread(target=fail, daemon=True).start()\n"
                        "for _ in range(100):\n"
                        "    child = os.fork()\n"
                        "    if not child: step(b'node=863'); os._exit(0)\n"
                        "    os.waitpid(child, 0)\n"
                        "os._exit(0)\n");
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE("100 x grid-dim");
}

TEST(the_report_stands_before_the_programs_next_output)
{
    write_program(
        START "for name in b'a', b'b', b'c':\n"
              "    step(b'name=' + name); step(b'600'); os.write(2, b'after ' + name + b'\\n')\n");
    EXPECT_EXIT(0, WATCH " 2>&1 | grep -E '^after|FAILED' | cut -d' ' -f2 | xargs");
    ck_assert_str_eq(last_output, "#1 a #2 b #3 c\n");
}

TEST(a_thread_has_its_frames_while_the_main_one_only_waits)
{
    write_program("import threading\n"
                  "def wörker():\n"
                  "    step(b'start'); step(b'600')\n"
                  "thread = threading.Thread(target=wörker); thread.start(); thread.join()\n");
    EXPECT_EXIT(0, "mv train.py '训练 x.py'; LC_ALL=C shmoo watch python3 -X utf8 '训练 x.py'");
    EXPECT_MESSAGE("at 训练 x.py:4 in wörker\n (3 frames in Python)\n");
}

TEST(a_thread_without_python_frames_says_so_and_does_not_wait_for_the_gil)
{
    /* PyDLL keeps the GIL until the threads have ended. */
    write_program(
        START
        "ctypes.PyDLL(os.environ['SHMOO_BUILD'] + '/tests/guest.so').take_step(b'threads')\n");
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE(
        "Python this thread has no Python frames, as in a backward pass\n from fail_often");
    EXPECT_MESSAGE("4000 failed");
}

TEST(the_programs_handlers_and_descriptors_stay_its_own)
{
    write_program("import faulthandler, signal\n"
                  "faulthandler.enable()\n"
                  "for number in signal.valid_signals() - {9, 19, 4, 6, 7, 8, 11}: "
                  "signal.signal(number, print)\n"
                  "def state(): return [line for line in open('/proc/self/status') if "
                  "line.startswith(('SigC', 'SigB', 'Thr'))], os.listdir('/proc/self/fd')\n"
                  "before = state()\n" START "step(b'600')\n"
                  "assert state() == before\n"
                  "ctypes.string_at(0)\n");
    EXPECT_EXIT(128 + 11, "ulimit -c 0; " WATCH "; exit $?");
    ck_assert_str_eq(last_output, "701\n");
    EXPECT_MESSAGE("at train.py:8 in <module>");
    EXPECT_MESSAGE("Fatal Python error: Segmentation fault");
}

TEST(a_deep_stack_is_cut_and_a_program_that_is_all_installed_is_not_folded)
{
    write_program(START "def dive(depth): dive(depth - 1) if depth else step(b'600')\n"
                        "dive(900)\n");
    EXPECT_EXIT(0, "mkdir -p site-packages/app; mv train.py site-packages/app; "
                   "shmoo watch --log log python3 $PWD/site-packages/app/train.py; head -n 1 log | "
                   "jq '.python_frames | length'");
    EXPECT_MESSAGE("at app/train.py:3 in dive\n app/train.py:3 in dive\n");
    EXPECT_OUTPUT("128");
}

/* The package that launches, the steps, what is said, and what is not. */
static const char *const advice[][4] = {
    {"numba_cuda", "b'shared=65536'", "driver.cuKernelSetAttribute(", "The kernel is"},
    {"cupy", "b'shared=65536'", "kernel.max_dynamic_shared_size_bytes = 65536", "The kernel is"},
    {"cupy", "b'blocks=70000'", "Move the large count to grid x", "max_dynamic_shared_size_bytes"},
    {"triton", "b'blocks=70000'", "Move the large count to grid x", "The kernel is"},
    {"cupy", "b'blocks=70000', b'name=cupy_sum'",
     "The kernel is cupy's. What you can do:\n A dimension of 70000 is over 65535: split the call",
     "Fixes"},
    {"cupy", "b'blocks=0', b'name=cupy_sum'", "An input is probably empty", "Fixes"},
};

TEST_EACH(the_advice_suits_the_owner_of_the_kernel, COUNT_OF(advice))
{
    write_program(phrase(START
                         "import %s as package\nfor each in %s, b'32': package.call(step, each)\n",
                         advice[_i][0], advice[_i][1])
                      .text);
    install_package(advice[_i][0]);
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE(advice[_i][2]);
    EXPECT_NOT_IN(last_messages, advice[_i][3]);
}

TEST(a_kernel_that_a_package_has_a_launcher_run_is_that_packages)
{
    write_program(START "import triton, vllm\nvllm.call(triton.call, step, b'1024')\n");
    install_package("triton");
    install_package("vllm");
    EXPECT_EXIT(0, WATCH);
    EXPECT_MESSAGE("The kernel is vllm's. What you can do:\n The library chose a launch");
}
