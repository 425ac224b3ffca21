#include "base/random.h"
#include "tests/support/support.h"

TEST(an_ascii_plot_has_everything_that_a_bug_report_needs)
{
    EXPECT_EXIT(0, "shmoo sweep -x threads=256:1280:256 -y regs=64,128 --model 'RTX 4090'");
    ck_assert_str_eq(last_output,
                     "== Sweep of threads by regs ==\n"
                     "PREDICTED, not measured, for RTX 4090 (compute capability 8.9)\n"
                     "runtime API, nvcc\n"
                     "shmoo sweep -x threads=256:1280:256 -y regs=64,128\n"
                     "\n"
                     "registers per thread\n"
                     " 128 |    .    .    r    r    t\n"
                     "  64 |    .    .    .    .    t\n"
                     "     +----+----+----+----+----+\n"
                     "        256  512  768 1024 1280\n"
                     "      threads per block\n"
                     "\n"
                     "  . pass (6)  t rejected: block-threads (2)  r rejected: registers (2)\n"
                     "  Predicted: works up to 1024 threads (next tried: 1280) at 64 registers,\n"
                     "  falling to 512 at 128 registers.\n"
                     "  Beyond the edge: rejected at launch (block-threads, error 1).\n"
                     "  Beyond the edge: rejected at launch (registers, error 701).\n"
                     "\n");
}

TEST_EACH(a_plane_fits_the_width, 3)
{
    int width = 30 + 50 * _i;
    EXPECT_EXIT(0,
                "shmoo plot $RECORDINGS/h100-full.json --width %d | awk '/ \\|/ { rows++; wide += "
                "length > %d } END { print (rows > 300), wide }'",
                width, width);
    ck_assert_str_eq(last_output, "1 0\n");
}

TEST(a_bin_shows_a_hole_even_if_a_rule_explains_it)
{
    EXPECT_EXIT(0, "shmoo sweep -x grid.x=1:400 --cluster 2 --model 9.0");
    EXPECT_OUTPUT("|!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!\n");
    EXPECT_OUTPUT("! a rejection between launches that work");
}

TEST(colour_is_only_for_a_terminal_that_wants_it)
{
    const char *sweep = "shmoo sweep -x threads=1:4 --model 9.0";
    EXPECT_EXIT(0, "env -u NO_COLOR TERM=xterm script -qec '%s' /dev/null", sweep);
    EXPECT_OUTPUT("\033[36m.");
    EXPECT_EXIT(0, "NO_COLOR=1 TERM=xterm script -qec '%s' /dev/null; %s 2>&1", sweep, sweep);
    EXPECT_NOT_IN(last_output, "\033");
}

TEST(csv_has_a_row_for_each_cell)
{
    EXPECT_EXIT(0, "shmoo sweep -x block.z=64:65 -y regs=32 -z grid.x=0,1 --model sm_86 --api "
                   "driver --format csv");
    ck_assert_str_eq(last_output,
                     "block.z,regs,grid.x,outcome,cause,stage,error,source\n"
                     "64,32,0,rejected,zero-dim,launch,CUDA_ERROR_INVALID_VALUE,predicted\n"
                     "65,32,0,rejected,zero-dim,launch,CUDA_ERROR_INVALID_VALUE,predicted\n"
                     "64,32,1,pass,,,,predicted\n"
                     "65,32,1,rejected,block-dim,launch,CUDA_ERROR_INVALID_VALUE,predicted\n");
    EXPECT_EXIT(0, "shmoo plot $RECORDINGS/h100.json block --format csv | sed -n '1,2p;$p'");
    ck_assert_str_eq(
        last_output,
        "sweep,block.x,block.y,block.z,outcome,cause,stage,error,source\n"
        "block/xy,1,1,,pass,,,,measured\n"
        "block/xz,20,4,70,rejected,block-threads,launch,cudaErrorInvalidValue,measured\n");
}

static const char *const signatures[][2] = {{"png", "PNG"}, {"svg", "<svg"}, {"pdf", "%PDF"}};

TEST_EACH(gnuplot_draws_every_recorded_plane, COUNT_OF(signatures))
{
    EXPECT_EXIT(0,
                "shmoo plot $RECORDINGS/h100-full.json --format %s -o out && grep -l '%s' out/*.%s "
                "| wc -l && find out -size +195k",
                signatures[_i][0], signatures[_i][1], signatures[_i][0]);
    ck_assert_str_eq(last_output, "24\n");
}

TEST(a_script_needs_no_gnuplot_to_write_and_runs_as_it_is)
{
    EXPECT_EXIT(
        0, "PATH=$SHMOO_BUILD shmoo plot $RECORDINGS/h100.json grid --format gnuplot > all.gp && "
           "gnuplot all.gp && grep -l PNG grid-xy.png grid-yz.png && cat all.gp");
    ck_assert_str_eq(last_messages, "");
    EXPECT_OUTPUT("set logscale x 2");
    EXPECT_OUTPUT("title 'documented limit'");
}

static const char *const awkward_sweeps[] = {
    "-x threads=1",
    "-x threads=1:2000",
    "-x grid.x=1:9223372036854775807:x2 -y ptx-isa=7.8,8.1",
    "-x grid.x=9223372036854775800:9223372036854775807 -y threads=0,1,1025",
    "-x grid.x=1:3000 -y cluster.x=1:300 --nonportable",
    "-x grid.x=1:72 -y grid.y=1:72 --cluster 2x2",
};

TEST_EACH(any_sweep_makes_a_small_svg_that_says_it_is_predicted, COUNT_OF(awkward_sweeps))
{
    EXPECT_EXIT(
        0,
        "shmoo sweep %s --model 9.0 -o run.json && shmoo plot run.json --format svg -o a.svg && "
        "xmllint --noout a.svg && grep PREDICTED a.svg && [ $(stat -c %%s a.svg) -lt 200000 ]",
        awkward_sweeps[_i]);
}

TEST(even_random_faults_make_a_small_svg)
{
    EXPECT_EXIT(0, "shmoo sweep -x threads=1:1000 -y regs=24:255 --model 9.0 -o run.json");
    Results results = load_results("run.json");
    cell_runs_release(&results.parts->cells);
    uint64_t seed = 1;
    for (size_t i = 0; i < sweep_size(results.parts); i++)
        cell_runs_append(&results.parts->cells,
                         random_below(&seed, 1000) ? (Cell){OUTCOME_PASS} : (Cell){OUTCOME_WRONG},
                         1);
    save_results(&results, "run.json");
    results_release(&results);
    EXPECT_EXIT(
        0, "shmoo plot run.json --format svg -o a.svg && grep '>wrong result<' a.svg && [ $(stat "
           "-c %%s a.svg) -lt 200000 ]");
}

TEST(names_from_a_file_stay_text_in_every_format)
{
    static const char hostile[] = "=<b>&'\"`touch hacked`@x $(touch hacked)\033[2J\\'/../..";
    Results results = load_recording("h100");
    results_keep(&results, (const char *[]){"block"}, 1);
    SET_TEXT(results.setup.device.name, hostile);
    SET_TEXT(results.setup.host, hostile);
    part_release(&(Part){.label = results.parts->label});
    results.parts->label = label_new(hostile, hostile, hostile);
    save_results(&results, "run.json");
    results_release(&results);

    EXPECT_EXIT(0, "shmoo plot run.json --format svg -o out && xmllint --noout out/*.svg && grep "
                   "-l 'touch hacked' out/* | wc -l");
    ck_assert_str_eq(last_output, "3\n");
    EXPECT_EXIT(0, "shmoo verify run.json --format junit | xmllint --noout - && shmoo plot "
                   "run.json --format html");
    EXPECT_NOT_IN(last_output, "<b>");
    EXPECT_EXIT(0, "shmoo plot run.json && shmoo diff run.json run.json && shmoo verify run.json");
    EXPECT_NOT_IN(last_output, "\033");
    EXPECT_EXIT(0, "shmoo plot run.json --format csv | sed -n 2p");
    ck_assert(text_starts_with(last_output, "\"'=<b>&'\"\"`"));
    EXPECT_EXIT(1, "test -e hacked");
}

TEST(a_limit_is_written_in_white_where_the_gpu_falls_short_of_it)
{
    EXPECT_EXIT(0, "run=$RECORDINGS/h100-all-probes.json; for plane in tensor-maps/box "
                   "registers/threads; do shmoo plot $run $plane --format gnuplot | "
                   "grep '256 →' | grep -o '#[0-9a-f]*'; done");
    ck_assert_str_eq(last_output, "#ffffff\n#000000\n");
}
