/* audit as a gate: regressions that could hide in a build, and healthy builds that look broken.
 * Toolkit 13.5 made concat.fatbin and concat-lineinfo.fatbin from plain.cu with --concat, and
 * tiles.o from one tile kernel with --enable-tile -arch=sm_80. */
#include "tests/support/support.h"

TEST_ROWS(each_build_gets_its_verdict, "build-commands.tsv")
{
    expect_command_row();
}

TEST(a_slow_compiler_is_told_of)
{
    EXPECT_EXIT(0, "mkdir bin; printf '#!/bin/sh\\nsleep 0.3; exec %%s \"$@\"\\n' $(which ptxas) > "
                   "bin/ptxas; chmod +x bin/ptxas");
    preload("io_failures");
    EXPECT_EXIT(0, "TEST_CLOCK_SPEED=100 CUDA_HOME=. shmoo audit $INPUTS/kernels/reqntid.ptx");
    EXPECT_MESSAGE("ptxas has been compiling");
    EXPECT_MESSAGE("1 module compiled so far");
}

TEST(a_full_temporary_folder_is_not_blamed_on_the_input)
{
    EXPECT_EXIT(
        0, "mkdir full; cp $INPUTS/kernels/reqntid.ptx .; python3 -m zipfile -c k.whl reqntid.ptx");
    preload("io_failures");
    static const char *const inputs[] = {"reqntid.ptx", "k.whl"};
    FOR_EACH (input, inputs, COUNT_OF(inputs)) {
        EXPECT_EXIT(3, "TMPDIR=$PWD/full TEST_FULL_FOLDER=$PWD/full shmoo audit %s", *input);
        EXPECT_MESSAGE("/full is full (No space left on device); set TMPDIR");
    }
}

TEST(concatenated_code_is_not_passed_for_a_driver_that_is_older_than_the_format)
{
    EXPECT_EXIT(3, "shmoo audit $INPUTS/kernels/concat.fatbin --model $RECORDINGS/h100.json");
    EXPECT_OUTPUT("packed by nvcc --concat, which this driver may be too old to load");
    EXPECT_EXIT(0, "jq '.versions.driver_cuda = \"13.4\"' $RECORDINGS/h100.json > new.json && "
                   "shmoo audit $INPUTS/kernels/concat.fatbin --model new.json");
}
