/* Build logs and binaries, through audit and --from. */
#include "base/output.h"
#include "tests/support/support.h"

#define ENTRY(name, target) "ptxas info    : Compiling entry function '" name "' for '" target "'\n"
#define FRAME(name, bytes)                                                                         \
    "ptxas info    : Function properties for " name "\n    " bytes                                 \
    " bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
#define USED(figures) "ptxas info    : Used " figures "\n"
#define BLUR                                                                                       \
    ENTRY("_Z4blurPfi", "sm_90")                                                                   \
    FRAME("_Z4blurPfi", "160")                                                                     \
    USED("72 registers, used 1 barriers, 184 bytes cumulative stack size, 4096 bytes smem")
#define BLUR_ROW "_Z4blurPfi,sm_90,9.0,72,4096,,184,,896,registers,1,768,"

static void write_file(const char *path, const char *text)
{
    Error error = {0};
    ck_assert(output_replace(path, (Bytes){(char *)text, strlen(text)}, FILE_DISPOSABLE, &error));
}

/* The log, the model, and a part of the row: symbol, target, model, regs, shared, params, local. */
static const char *const spellings[][3] = {
    {BLUR, "9.0", "\"blur(float*, int)\"," BLUR_ROW},
    {FRAME("_Z4walkPii", "999") BLUR FRAME("_Z4walkPii", "999"), "9.0", BLUR_ROW},
    {ENTRY("_Z4blurPfi", "sm_80") USED("32 registers") BLUR, "9.0", BLUR_ROW},
    {ENTRY("k", "sm_80") USED("32 registers") ENTRY("k", "sm_86") USED("40 registers"), "8.9",
     "k,sm_86,8.9,40,0,"},
    {ENTRY("k", "sm_13") USED("9 registers, 48+0 bytes lmem, 24+16 bytes smem, 512 bytes cmem[0]"),
     "1.3", "k,sm_13,1.3,9,24,,48,"},
    {"ptxas info : Compiling entry function 'k'\n" USED(
         "9 registers, 668+512 bytes lmem, 16024+24 bytes smem"),
     "1.1", "k,,1.1,9,16000,8,668,"},
    {ENTRY("k", "sm_30") USED("58 registers, 332 bytes cmem[0], 72 bytes lmem, 2 textures"), "3.0",
     "k,sm_30,3.0,58,0,,72,"},
    {ENTRY("k", "sm_90a") USED("8 registers, 60000 bytes smem"), "9.0",
     "k,sm_90a,9.0,8,60000,,0,,1024,"},
    {"arch = sm_80\nResource usage:\nResource usage:\n Function k:\n REG:9 STACK:0 SHARED:0 "
     "CONSTANT[0]:8\n",
     "9.0", "k,,9.0,9,"},
    {ENTRY("k", "sm_80") USED("8 registers") ENTRY("k", "sm_90")
         USED("8 registers") "nvlink info : Function properties for 'k':\nnvlink info : used 99 "
                             "registers\n",
     "9.0", "k,,9.0,99,"},
    {"// Used 12 registers, 32+16 bytes smem", "1.3", "(unnamed),,1.3,12,32,,,"},
    {"ptxas info : Compiling entry function \u2018Z1kv\u2019 for \u2018sm_20\u2019\nptxas info\t: "
     "Used\u00a040 registers",
     "2.0", "Z1kv,sm_20,2.0,40,"},
    {ENTRY("f(float*, int)", "sm_80") FRAME("f(float*, int)", "8") USED("20 registers"), "8.0",
     "\"f(float*, int)\",sm_80,8.0,20,0,,8,"},
    {"1>" ENTRY("a", "sm_80") "2>" ENTRY("b", "sm_80") "1>" USED("11 registers") "2>" USED(
         "22 registers"),
     "8.0", "a,sm_80,8.0,11,"},
    {ENTRY("k", "sm_90") USED(
         "24 registers, 1024 bytes smem") "nvlink info    : Function properties for 'k':\n"
                                          "nvlink info    : used 254 registers, used 1 barriers, "
                                          "200 stack, 2048 bytes smem, 0 bytes lmem\n",
     "9.0", "caveat\nlog,k,k,sm_90,9.0,254,1024,,200,"},
    {"nvlink warning : Stack size for entry function 'k' cannot be statically determined (target: "
     "sm_120)\n"
     "nvlink info    : Function properties for 'k': (target: sm_120)\n"
     "nvlink info    : used 30 registers, 0 stack, 1024 bytes smem, 0 bytes lmem (target: "
     "sm_120)\n",
     "12.0", "k,sm_120,12.0,30,1024,,,"},
    {"ptxas error   : Entry function 'k' uses too much shared data (0xea60 bytes, 0xc000 "
     "max)\n" ENTRY("k", "sm_80") USED("8 registers, 60000 bytes smem"),
     "8.0", "k,sm_80,8.0,8,60000,,0,,0,shared-memory,"},
    {"e.cu(2): Error: Formal parameter space overflowed (40008 bytes required, max 32764 bytes "
     "allowed) in function k\n",
     "9.0", "k,,9.0,,,40008,,,0,params,"},
    {"arch = sm_90\n Function f:\n  REG:0 STACK:0 SHARED:0 LOCAL:0\n Function k:\n  REG:32 "
     "STACK:UNKNOWN SHARED:5120 LOCAL:0 CONSTANT[0]:540\n",
     "9.0", "caveat\nlog,k,k,sm_90,9.0,32,4096,,,"},
};

TEST_EACH(each_spelling_gives_its_figures, COUNT_OF(spellings))
{
    write_file("log", spellings[_i][0]);
    ck_assert_int_le(shell("shmoo audit log --model %s --format csv", spellings[_i][1]), 1);
    EXPECT_OUTPUT(spellings[_i][2]);
}

static const char *const wrappings[] = {
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "sed 's/^/1>  /'",
    "sed 's/^/2025-01-02T03:04:05Z #9 81.2 /'",
    "sed 's/ptxas info  */1>CUDACOMPILE : ptxas : info /; s/^  /1>  /'",
    "sed 's/info/\\x1b[01;32m&\\x1b[0m/; s/$/\\x1b[K/'",
    "sed 'a [ 40%] Building CUDA object'",
    "tr '\\n' ' '",
    "sed '1s/^/\\xef\\xbb\\xbf> /; G'",
    "head -c -1",
    "sed 'H; $G'",
};

TEST_EACH(a_wrapped_log_gives_the_clean_result, COUNT_OF(wrappings))
{
    write_file("log", BLUR ENTRY("other", "sm_90") FRAME("other", "16") USED("8 registers"));
    EXPECT_EXIT(0,
                "shmoo audit - --format csv < log > clean && %s < log | shmoo audit - --format csv "
                "| cmp - clean",
                wrappings[_i]);
}

static const char *const refusals[][3] = {
    {ENTRY("a", "sm_90") ENTRY("b", "sm_90") USED("8 registers") USED("9 registers"), "",
     "line 2: the reports of parallel builds are interleaved"},
    {ENTRY("b", "sm_90") FRAME("a", "0") USED("8 registers"), "", "interleaved"},
    {BLUR ENTRY("b", "sm_90"), "", "ends in the middle of the report on b"},
    {"make: nothing to be done\n", "", "-Xptxas -v"},
    {ENTRY("k", "sm_80") USED("8 registers"), "", "none for sm_90, only: k [sm_80, 8 registers]"},
    {BLUR ENTRY("blur2", "sm_90") USED("8 registers"), "--kernel blu", "several kernels fit"},
    {ENTRY("k", "sm_90") USED("8 registers") ENTRY("k", "sm_90") USED("9 registers"), "--kernel k",
     "several kernels fit"},
    {BLUR "nvlink error   : entry function 'k' with max regcount of 64 calls function 'f' with "
          "regcount of 254\n",
     "", "line 5: the build failed here"},
    {BLUR "Error: Formal parameter space overflowed (4096 bytes max) in function k\n", "",
     "the build failed here"},
    {BLUR
     "ptxas error   : Entry function 'k' uses too much local data (0x4100 bytes, 0x4000 max)\n",
     "", "the build failed here"},
    {BLUR, "--kernel sharpen", "no kernel has 'sharpen' in its name; there are: blur(float*, int)"},
};

TEST_EACH(an_unclear_log_gets_a_message_and_no_figures, COUNT_OF(refusals))
{
    write_file("log", refusals[_i][0]);
    EXPECT_EXIT(2, "shmoo explain --model 9.0 --from log %s", refusals[_i][1]);
    EXPECT_MESSAGE(refusals[_i][2]);
    ck_assert_str_eq(last_output, "");
}

TEST(from_fills_the_kernels_part_and_later_flags_override_it)
{
    write_file("log", BLUR ENTRY("blur2", "sm_90") USED("8 registers"));
    EXPECT_EXIT(
        1, "shmoo explain --model 9.0 --regs 32 --params 20 --from log --kernel blur --block 1024");
    EXPECT_OUTPUT("Launch: --block 1024 --regs 72 --static-shared 4096 --params 20 --local 184\n");
    EXPECT_OUTPUT("Not checked, as not given: --launch-bounds.");
    EXPECT_EXIT(0, "shmoo explain --model 9.0 --from log --kernel blur --block 1024 --regs 64");
    use_test_device("");
    EXPECT_EXIT(0, "shmoo sweep --from - --kernel 'float*' -x threads=1:1024 < log");
    EXPECT_OUTPUT("with the needs of blur(float*, int)");
    EXPECT_OUTPUT("896 897 rejected at launch (registers, error 701)");
}

TEST(audit_is_a_gate)
{
    write_file("log", BLUR);
    EXPECT_EXIT(0, "shmoo audit log --block 896");
    EXPECT_OUTPUT("PREDICTED, not measured");
    EXPECT_OUTPUT(
        "sm_90 9.0 72 896 registers one more register drops 896 threads to 768 blur(float*, int)");
    EXPECT_OUTPUT("Not checked: launch bounds");
    EXPECT_EXIT(1, "shmoo audit log --block 30x30 --format junit > junit.xml");
    EXPECT_EXIT(0, "xmllint --xpath 'string(//failure)' junit.xml");
    EXPECT_OUTPUT("cannot launch (registers)");
    EXPECT_EXIT(3, "shmoo audit log --model 9.0 --model 8.6 --format json");
    EXPECT_OUTPUT("no compiled code of it for this GPU");
}

static const char source[] =
    "__device__ __noinline__ int twice(int x) { return 2 * x; }\n"
    "__global__ void __launch_bounds__(256) blur(float *p, int n) {\n"
    "    __shared__ float s[1024]; s[threadIdx.x] = p[n]; __syncthreads(); p[0] = s[twice(n)]; }\n"
    "extern \"C\" __global__ void __cluster_dims__(2, 1, 1) pair() {}\n";

static const char *const builds[] = {
    "nvcc -arch=sm_90 -cubin k.cu -o file",
    "nvcc -arch=sm_90 -fatbin k.cu -o file",
    "nvcc -arch=sm_90 -ptx k.cu -o file",
    "nvcc -arch=sm_90 -dc k.cu -o file",
    "nvcc -arch=sm_90 -lib k.cu -o file",
    ("nvcc -arch=sm_90 -dc k.cu && nvcc -arch=sm_90 -L$CUDA_HOME/lib -dlink k.o -o linked.o && "
     "ar rc file k.o linked.o"),
    "nvcc -arch=sm_90 -rdc=true -shared -Xcompiler -fPIC -L$CUDA_HOME/lib k.cu -o file",
};

TEST_EACH(each_kind_of_binary_gives_bounds_shared_and_parameters, COUNT_OF(builds))
{
    write_file("k.cu", source);
    EXPECT_EXIT(0,
                "%s && shmoo audit file --format csv | sed 's/\"blur(float., int)\"/blur/' | cut "
                "-d, -f2,4,7,8,10-12",
                builds[_i]);
    ck_assert_str_eq(
        strchr(last_output, '\n'),
        "\nblur,sm_90,4096,12,256,256,launch-bounds\npair,sm_90,0,0,0,1024,block-threads\n");
    EXPECT_EXIT(1, "shmoo explain --from file --kernel pair --grid 3 --model 9.0");
    EXPECT_OUTPUT("Clusters of 2 do not divide a grid of 3");
    EXPECT_EXIT(2, "shmoo explain --from file --kernel pair --grid 4 --cluster 4 --model 9.0");
}

TEST(the_real_tools_reports_agree_with_the_binary)
{
    write_file("k.cu", source);
    EXPECT_EXIT(0,
                "nvcc -gencode arch=compute_90,code=sm_90 -gencode arch=compute_120,code=sm_120 "
                "-Xptxas -v -c k.cu 2> log && "
                "cuobjdump -res-usage k.o > usage && for file in log usage k.o; do shmoo audit "
                "$file --format csv | "
                "sed 's/\"blur(float., int)\"/blur/' | cut -d, -f2-7,9 > $file.csv || exit; done; "
                "cmp log.csv k.o.csv && cmp usage.csv k.o.csv && wc -l < log.csv");
    ck_assert_str_eq(last_output, "5\n");
    EXPECT_EXIT(2, "shmoo audit /bin/ls");
    EXPECT_MESSAGE("does not contain device code");
}
