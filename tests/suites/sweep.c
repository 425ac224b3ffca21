/* sweep and plot as whole commands, with the kernels of users among them. */
#include "tests/support/support.h"

TEST_ROWS(each_sweep_command_gets_its_answer, "sweep-commands.tsv")
{
    expect_command_row();
}
