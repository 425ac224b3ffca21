/* The reader of binaries, and of what holds them. */
#include "inspect/symbols.h"
#include "model/targets.h"
#include "tests/support/support.h"

#include <glob.h>

TEST(cubins_of_older_toolkits_read_as_cuobjdump_prints_them)
{
    EXPECT_EXIT(0, "tar -xf $RECORDINGS/cubins.tar.xz");
    glob_t cubins;
    ck_assert_int_eq(glob("*.cubin", 0, NULL, &cubins), 0);
    ck_assert_uint_eq(cubins.gl_pathc, 16);
    FOR_EACH (path, cubins.gl_pathv, cubins.gl_pathc)
        ck_assert_uint_eq(expect_cuobjdump_agrees(*path), 3);
    globfree(&cubins);
    EXPECT_EXIT(0, "shmoo audit *-linked.cubin --kernel bounded --format json | jq -c '[.kernels[] "
                   "| [.static_shared_bytes, .param_bytes, .local_bytes, .declarations, "
                   ".largest_block]] | unique'");
    ck_assert_str_eq(last_output, "[[4096,108,256,\"--barriers 5 --constant 400\",128]]\n");
    EXPECT_EXIT(0, "shmoo audit 12.4.131-sm_90a-unlinked.cubin --kernel bounded --format csv");
    EXPECT_OUTPUT("not device-linked yet");
    EXPECT_OUTPUT(",4096,");
}

static const char *const builds[] = {
    "nvcc -cubin -arch=sm_90a declared.cu -o file",
    "nvcc -cubin -G -arch=sm_120 every-need.ptx -o file",
    "nvcc -dc -arch=sm_100 every-need.ptx -o file",
    "nvcc -c -gencode arch=compute_86,code=sm_86 -arch=sm_100f spilling.cu -o file",
    "nvcc -fatbin -arch=sm_90 -Xfatbin=-compress-all --compress-mode=speed declared.cu -o file",
    "nvcc -fatbin -arch=sm_90 -Xfatbin=-compress-all --compress-mode=size declared.cu -o file",
    "nvcc -lib -arch=sm_90 blur.cu plain.cu -o file",
    "nvcc -shared -rdc=true -Xcompiler -fPIC -L$CUDA_HOME/lib -arch=sm_90 blur.cu plain.cu -o file",
};

SOAK_TEST_EACH(this_toolkits_binaries_read_as_cuobjdump_prints_them, COUNT_OF(builds))
{
    EXPECT_EXIT(0, "cp $INPUTS/kernels/* . && %s", builds[_i]);
    ck_assert_uint_gt(expect_cuobjdump_agrees("file"), 0);
}

static const struct {
    const char *targets;
    int64_t capability;
    const char *chosen;
} choices[] = {
    {"sm_80 sm_86 compute_86", 89, "sm_86"},
    {"sm_86", 80, ""},
    {"sm_80 compute_80", 87, "compute_80"},
    {"sm_87", 89, ""},
    {"sm_70", 72, ""},
    {"sm_90 sm_90a", 90, "sm_90a"},
    {"sm_100a compute_100a", 103, ""},
    {"sm_100f", 103, "sm_100f"},
    {"compute_100f", 103, "compute_100f"},
    {"compute_100f", 120, ""},
    {"sm_120 compute_75", 121, "sm_120"},
    {"compute_75 compute_90 compute_120", 100, "compute_90"},
};

TEST_EACH(a_gpu_takes_the_code_that_the_documents_say, COUNT_OF(choices))
{
    Targets targets = targets_in(choices[_i].targets);
    Phrase chosen = target_text(targets_choose(&targets, choices[_i].capability));
    ck_assert_str_eq(chosen.text, choices[_i].chosen);
}

TEST(a_binary_that_is_cut_short_is_refused)
{
    EXPECT_EXIT(0, "cp $INPUTS/kernels/blur.cu k.cu && nvcc -arch=sm_90 -cubin k.cu && nvcc "
                   "-arch=sm_90 -fatbin k.cu && nvcc -arch=sm_90 -c k.cu && ar rc k.a k.o && "
                   "python3 -m zipfile -c k.whl k.o");
    EXPECT_EXIT(0, "for file in k.cubin k.fatbin k.o k.a k.whl; do for share in 10 50 90; do "
                   "head -c $(($(stat -c %%s $file) * share / 100)) $file > cut; shmoo audit cut "
                   "2>&1 ; test $? = 2 || exit; done; done | grep -c 'cut: it is damaged'");
    ck_assert_str_eq(last_output, "15\n");
}

TEST(a_wheel_writes_nothing_where_its_members_say)
{
    EXPECT_EXIT(0, "mkdir -p in/tmp && cd in && nvcc -arch=sm_90 -cubin $INPUTS/kernels/plain.cu "
                   "&& python3 -c \"import zipfile\n"
                   "with zipfile.ZipFile('k.whl', 'w') as z:\n for name in '../../out', "
                   "'$PWD/out': z.writestr(name, open('plain.cubin', 'rb').read())\" && "
                   "TMPDIR=tmp shmoo audit k.whl --format csv && cd .. && ! find . -name out -o "
                   "-path '*/tmp/*' | grep .");
    EXPECT_OUTPUT("k.whl:../../out,halve");
}

TEST(a_long_name_keeps_what_tells_it_apart)
{
    AUTO_FREE char *whole = symbols_brief("_Z4tileILi14000EEvPf");
    AUTO_FREE char *nested = symbols_brief("_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_"
                                           "11FillFunctorIfEESt5arrayIPcLm1EEEEviT0_T1_");
    AUTO_FREE char *endless = text_format("_ZN7cutlass13device_kernelI%03000d", 0);
    AUTO_FREE char *start = symbols_brief(endless);
    ck_assert_str_eq(whole, "void tile<14000>(float*)");
    ck_assert_str_eq(nested, "at::native::vectorized_elementwise_kernel<...>(...)");
    ck_assert_str_eq(start, "cutlass::device_kernel<...>");
}
