/* --via dry on the test device, which aborts if a user's kernel is ever run. */
#include "tests/support/support.h"

#define DRY " --via dry"

static void build(const char *source, const char *flags)
{
    write_file("k.cu", source);
    EXPECT_EXIT(0, "cp $INPUTS/kernels/* . && nvcc -arch=sm_90 -cubin k.cu %s", flags);
    use_test_device("");
}

static void build_hungry(void)
{
    build("#include \"hungry.cu\"\n#include \"plain.cu\"\n", "-DN=120");
}

static void build_with_frame(int bytes)
{
    build("__global__ void deep(int *p) { volatile char frame[N]; frame[p[0]] = 1; p[1] = "
          "frame[p[2]]; }",
          phrase("-DN=%d", bytes).text);
}

TEST(an_audit_gives_the_drivers_answers_and_says_that_nothing_ran)
{
    build_hungry();
    EXPECT_EXIT(1, "shmoo audit k.cubin --block 1024" DRY);
    EXPECT_OUTPUT("and never run");
    EXPECT_OUTPUT("So at most 512 threads fit");
    EXPECT_NOT_IN(last_output, "PREDICTED");
    EXPECT_EXIT(
        0, "echo 'mix --block 512' > list; shmoo audit k.cubin --launches list --format json" DRY
           "| jq -c '.result, [.kernels[] | [.outcome, .source, .largest_block]]'");
    EXPECT_OUTPUT("\"PASS\"\n[[\"accepted\",\"measured\",512],[\"accepted\",\"measured\",1024]]");
}

TEST(the_driver_overrules_the_rules_and_a_saved_audit_is_a_baseline_for_the_next)
{
    build_hungry();
    EXPECT_EXIT(0, "shmoo audit k.cubin --block 256 --format json > old.json" DRY);
    EXPECT_EXIT(0, "shmoo audit k.cubin --block 256 --baseline old.json --strict" DRY);
    use_test_device("hole=256");
    EXPECT_EXIT(1, "shmoo audit k.cubin --block 256 --baseline old.json" DRY);
    EXPECT_OUTPUT("The driver refuses it with");
    EXPECT_EXIT(1, "shmoo audit k.cubin --block 256 --format json > new.json" DRY
                   "; shmoo audit new.json");
    EXPECT_EXIT(3, "shmoo audit new.json --baseline old.json");
    EXPECT_OUTPUT("given again: --model 9.0 --block 256");
    EXPECT_EXIT(1, "shmoo audit new.json --baseline old.json --model 9.0 --block 256");
    use_test_device("reg_unit=5120");
    EXPECT_EXIT(1, "shmoo audit k.cubin --block 256 --baseline old.json --kernel mix" DRY);
    EXPECT_OUTPUT("the largest block fell from 512 to 384");
}

TEST(the_driver_answers_for_what_shmoo_cannot_read)
{
    build_hungry();
    EXPECT_EXIT(
        0, "fatbinary --create k.fatbin --image3=kind=elf,sm=90,file=k.cubin --compress=false && "
           "printf '\\177' | dd of=k.fatbin bs=1 seek=16 conv=notrunc status=none");
    EXPECT_EXIT(3, "shmoo audit k.fatbin --model 9.0");
    EXPECT_EXIT(0, "shmoo audit k.fatbin --all" DRY);
    EXPECT_OUTPUT("mix(float*, int)");
    EXPECT_EXIT(1, "shmoo explain --from k.fatbin --kernel mix --block 1024" DRY);
}

TEST(what_the_driver_does_not_load_fails_only_if_it_is_refused)
{
    build_hungry();
    EXPECT_EXIT(
        1, "nvcc -arch=sm_80 -cubin plain.cu; shmoo explain --from plain.cubin --format json" DRY);
    EXPECT_OUTPUT("\"source\": \"measured\"");
    EXPECT_OUTPUT("no kernel image for sm_90");
    EXPECT_EXIT(3, "nvcc -arch=sm_90 -rdc=true -cubin plain.cu; shmoo audit plain.cubin" DRY);
    EXPECT_OUTPUT("not device-linked");
    EXPECT_EXIT(1,
                "sed 's/version 8.0/version 10.0/' reqntid.ptx > new.ptx; shmoo audit new.ptx" DRY);
    EXPECT_OUTPUT("The driver refuses its module");
    EXPECT_EXIT(0, "CUDA_HOME=/none PATH=$SHMOO_BUILD shmoo audit reqntid.ptx --all" DRY);
    EXPECT_OUTPUT("128 required-block");
}

TEST(a_crash_costs_one_launch_or_one_module)
{
    build_hungry();
    use_test_device("crash=64");
    EXPECT_EXIT(1,
                "shmoo sweep --from k.cubin --kernel mix -x threads=32,64,96 --format csv" DRY
                "| cut -d, -f1-5 | grep -o -e accepted -e crashed | xargs; exit ${PIPESTATUS[0]}");
    EXPECT_OUTPUT("accepted crashed accepted");
    use_test_device("crash_loading=128");
    EXPECT_EXIT(3, "nvcc -arch=sm_90 -cubin plain.cu; shmoo audit k.cubin plain.cubin" DRY);
    EXPECT_OUTPUT("the driver did not load its module: it crashed");
}

TEST(a_sweep_is_of_the_kernel_itself_and_two_are_compared)
{
    build_hungry();
#define SWEEP                                                                                      \
    "shmoo sweep --from k.cubin --kernel mix -x threads=256:1024:256 -y dynamic-shared=0,60K" DRY
    EXPECT_EXIT(0, SWEEP " -o old.json");
    EXPECT_OUTPUT("as the driver accepts mix");
    EXPECT_OUTPUT("never run");
    EXPECT_EXIT(
        0, SWEEP
        " --format csv | grep -o -e ,accepted -e ,rejected -e ,pass | sort | uniq -c | xargs");
    ck_assert_str_eq(last_output, "2 ,accepted 6 ,rejected\n");
    EXPECT_EXIT(0, SWEEP " -o same.json && shmoo diff old.json same.json");
    use_test_device("hole=256");
    EXPECT_EXIT(1, SWEEP " -o new.json && shmoo diff old.json new.json");
    EXPECT_EXIT(2, "shmoo run --baseline old.json");
    EXPECT_MESSAGE("give both files to 'shmoo diff'");
}

TEST(two_sweeps_are_compared_although_the_kernels_registers_differ)
{
    build_hungry();
    EXPECT_EXIT(0, SWEEP " -o hungry.json");
    EXPECT_EXIT(0, "for n in 4 8; do nvcc -arch=sm_90 -cubin k.cu -DN=$n && " SWEEP
                   " -o $n.json; done; shmoo diff 4.json 8.json");
    EXPECT_EXIT(1, "shmoo diff 4.json hungry.json");
    EXPECT_OUTPUT("768");
    EXPECT_EXIT(3, SWEEP " --kernel halve -o other.json; shmoo diff hungry.json other.json");
    EXPECT_OUTPUT("the runs try different launches");
}

TEST(explain_tries_only_the_fixes_that_need_no_other_build)
{
    build_hungry();
    EXPECT_EXIT(1, "shmoo explain --from k.cubin --kernel mix --block 1024" DRY);
    EXPECT_OUTPUT("That is the driver's answer for the kernel itself, which was never run.");
    EXPECT_NOT_IN(last_output, "generated");
    EXPECT_EXIT(0, "shmoo explain --from k.cu --kernel mix --block 1024 --maxrregcount 64" DRY
                   " -- -DN=120");
    EXPECT_OUTPUT("The driver accepts it.");
}

TEST(a_missing_cluster_is_refused_although_a_graph_takes_it)
{
    build("", "");
    EXPECT_EXIT(1, "shmoo explain --from explicit-cluster.ptx --block 128 --grid 8" DRY);
    EXPECT_OUTPUT("912");
    EXPECT_NOT_IN(last_output, "CONTRADICTS");
    EXPECT_EXIT(0,
                "shmoo explain --from explicit-cluster.ptx --block 128 --grid 8 --cluster 2" DRY);
}

TEST(too_much_tensor_memory_fails_although_the_driver_would_accept_the_launch)
{
    build("#include \"plain.cu\"\n", "");
    write_file("k.json", "{\"num_warps\": 4, \"shared\": 0, \"tmem_size\": 1024, "
                         "\"target\": {\"arch\": 100}}");
    EXPECT_EXIT(0, "shmoo audit k.cubin --format json" DRY
                   "| jq -c '[.result, .kernels[].cause, .kernels[].source]'; true");
    EXPECT_OUTPUT("[\"FAIL\",\"tensor-memory\",\"predicted\"]");
}

TEST(a_frame_over_the_limit_gets_the_error_of_a_launch)
{
    build_with_frame(600000);
    EXPECT_EXIT(1, "shmoo explain --from k.cubin --format json" DRY
                   "| jq -c '.measured | [.error, .cause]'");
    EXPECT_OUTPUT("[1,\"local-memory\"]");
}

TEST(frames_and_variables_take_no_more_than_the_bound)
{
    build_with_frame(20000);
    EXPECT_EXIT(3, "shmoo audit k.cubin" DRY);
    EXPECT_OUTPUT("its stack frame would take more GPU memory");
    EXPECT_EXIT(1, "shmoo audit k.cubin --block 2000" DRY);
    EXPECT_EXIT(0, "! ls test-device-*");
    build("__device__ char table[1 << 30]; __global__ void look(char *p) { *p = table[*p]; }", "");
    EXPECT_EXIT(0, "nvcc -ptx k.cu; shmoo audit k.cubin" DRY);
    use_test_device("free_mib=2000");
    EXPECT_EXIT(3, "shmoo audit k.cubin k.ptx" DRY
                   " --format csv | grep -c 'variables take 1024 MiB'; exit ${PIPESTATUS[0]}");
    ck_assert_str_eq(last_output, "2\n");
}

TEST(a_cooperative_grid_is_said_to_be_for_the_whole_gpu)
{
    build_hungry();
    EXPECT_EXIT(0, "shmoo audit k.cubin --cooperative --grid 132" DRY);
    EXPECT_OUTPUT("a green context holds fewer blocks");
    use_test_device("mps=1");
    EXPECT_EXIT(3, "shmoo audit k.cubin --cooperative --grid 132" DRY);
}

TEST(a_cooperative_grid_is_counted_in_required_blocks_although_a_graph_counts_single_threads)
{
    build("", "");
    EXPECT_EXIT(0, "shmoo explain --from reqntid.ptx --block 1 --cooperative --grid 2112" DRY);
    EXPECT_EXIT(1, "shmoo explain --from reqntid.ptx --block 1 --cooperative --grid 2113 "
                   "--format json" DRY "| jq -c '.measured | [.error, .cause]'");
    EXPECT_OUTPUT("[720,\"cooperative\"]");
}

TEST(a_refused_cooperative_launch_gets_the_error_of_a_launch)
{
    build_hungry();
    EXPECT_EXIT(1, "shmoo explain --from k.cubin --kernel mix --block 32 --cooperative "
                   "--dynamic-shared 300000 --format json" DRY
                   "| jq -c '.measured | [.error, .cause]'");
    EXPECT_OUTPUT("[720,\"shared-memory\"]");
}

static const char *const refusals[][2] = {
    {"explain --block 32", "it goes with audit, explain --from or sweep --from"},
    {"repro --from k.cubin", "it goes with audit"},
    {"audit k.cubin --model T4", "give one of them"},
    {"audit k.cubin --regs 32", "regs cannot be given"},
    {"audit $INPUTS/logs/blur.log", "needs code to load"},
    {"audit reqntid.ptx --maxrregcount 32", "need a .cu file"},
    {"audit --launches fills-the-gpu.json", "a hand-written list does"},
    {"sweep --from k.cubin -x local=0,8", "local cannot be given"},
    {"sweep --from k.cu -x maxrregcount=32,64", "cannot be an axis"},
    {"sweep --from k.cubin -x threads=32 --measure occupancy", "takes no --measure"},
};

TEST(what_a_dry_launch_cannot_do_is_refused)
{
    build("", "");
    FOR_EACH (refusal, refusals, COUNT_OF(refusals)) {
        EXPECT_EXIT(2, "shmoo %s" DRY, (*refusal)[0]);
        EXPECT_MESSAGE((*refusal)[1]);
    }
}

TEST(a_time_is_said_to_be_a_stand_ins)
{
    build_hungry();
    EXPECT_EXIT(0,
                "shmoo sweep --from k.cubin --kernel mix -x threads=32 --measure submit-us 2>&1");
    EXPECT_OUTPUT("of a generated stand-in for mix");
    EXPECT_OUTPUT("and not of your kernel");
}
