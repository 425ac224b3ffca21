#include "tests/support/support.h"
#include "verify/infer.h"

TEST_ROWS(each_kind_of_device_gets_its_verdict, "verdicts.tsv")
{
    static const char *const endings[] = {"Result = PASS\n", "Result = FAIL\n", "",
                                          "Result = INCOMPLETE\n"};
    use_test_device(row[0]);
    int status = (int)strtol(row[1], NULL, 10);
    EXPECT_EXIT(status, "shmoo verify -o run.json");
    EXPECT_OUTPUT(row[2]);
    ck_assert_str_eq(strstr(last_output, "Result ="), endings[status]);

    EXPECT_EXIT(status, "shmoo verify run.json --format json");
    EXPECT_OUTPUT(phrase("{\n \"result\": \"%.4s", endings[status] + strlen("Result = ")).text);
    EXPECT_EXIT(status, "shmoo verify run.json --format junit > junit.xml");
    EXPECT_EXIT(0, "xmllint --xpath 'count(//failure) > 0' junit.xml; xmllint --xpath "
                   "'count(//failure | //error) > 0' junit.xml");
    ck_assert_str_eq(
        last_output,
        phrase("%s\n%s\n", status == 1 ? "true" : "false", status ? "true" : "false").text);
}

TEST(a_prediction_never_passes)
{
    EXPECT_EXIT(3, "shmoo verify --model $RECORDINGS/h100.json");
    EXPECT_OUTPUT("Block x 1024 Guide 13.1 - - not tested (predicted, not measured)");
    EXPECT_NOT_IN(last_output, "matches");
}

TEST(limits_that_a_run_left_out_are_listed_as_not_tested)
{
    use_test_device("");
    EXPECT_EXIT(0, "shmoo verify --quick");
    EXPECT_OUTPUT("Grid x 2147483647 Guide 13.1 2147483647 - not tested (not part of this run)");
    EXPECT_OUTPUT("not tested (needs --full)");
}

static const int allocations[][2] = {{256, 4}, {512, 4}, {128, 2}, {64, 1}, {1024, 2}};

TEST_EACH(an_unknown_gpu_gets_a_model_that_predicts_new_launches, COUNT_OF(allocations))
{
    use_test_device(phrase("capability=990 optin=150000 reg_unit=%d granularity=%d",
                           allocations[_i][0], allocations[_i][1])
                        .text);
    EXPECT_EXIT(0, "shmoo run -o run.json");
    EXPECT_NOT_IN(last_output, "unexplained");
    EXPECT_EXIT(0, "shmoo sweep -x static-shared=150000:150001 --model run.json --format csv");
    EXPECT_OUTPUT("150000,pass,,,,predicted\n150001,rejected,");
    Results results = load_results("run.json");
    Allocation allocation;
    ck_assert_uint_eq(infer_allocation(&results, &allocation), 1);
    ck_assert_int_eq(allocation.unit, allocations[_i][0]);
    ck_assert_int_eq(allocation.granularity, allocations[_i][1]);
    results_release(&results);

    const char *sweep = "shmoo sweep -x block.y=1:150 -y regs=30:250:11 -z "
                        "dynamic-shared=150000:150001 --block 7 --optin max --format csv";
    EXPECT_EXIT(0,
                "%s | cut -d, -f1-4,6,7 > measured && %s --model run.json | cut -d, -f1-4,6,7 | "
                "cmp - measured",
                sweep, sweep);
}

TEST(the_datasheet_is_one_page_with_findings_first)
{
    use_test_device("hole=333");
    EXPECT_EXIT(0, "shmoo run -o run.json && shmoo plot run.json --format html -o page.html");
    EXPECT_EXIT(0, "grep -o '<h2>[^<]*' page.html | cut -c5-14 | xargs; grep -c "
                   "'<img.*src=\"data:image/svg' page.html; "
                   "grep -c '<p>Each cell is one launch' page.html; ! grep -E "
                   "'(src|href)=\"[^d]|<script|<link' page.html");
    ck_assert_str_eq(
        last_output,
        "Measured o Findings Known devi Limits Texture an Notes Not covere Memory tha "
        "Observatio Errors Observatio Observatio Observatio Observatio Plots\n45\n45\n");
}

static const char *const partitioned[] = {"p100", "p100 capability=990 optin=65536"};

TEST_EACH(an_inferred_model_keeps_partitions_apart_from_granularity, COUNT_OF(partitioned))
{
    use_test_device(partitioned[_i]);
    EXPECT_EXIT(0, "shmoo run registers cooperative -o run.json");
    Results results = load_results("run.json");
    results.setup.device.reported = infer_limits(&results);
    Limits limits = model_for_setup(&results.setup).limits;
    ck_assert_int_eq(limits.of[LIMIT_WARP_GRANULARITY], 4);
    ck_assert_int_eq(limits.of[LIMIT_SM_PARTITIONS], 2);
    results_release(&results);
}

TEST(what_needs_cuda_13_is_measured_there_and_left_out_before)
{
    use_test_device("rtx5090 driver=13000");
    EXPECT_EXIT(0, "shmoo run declarations --api driver -o run.json && shmoo verify run.json");
    EXPECT_OUTPUT("architecture-specific code 101376 ptxas 13.0 - 101376 matches");
    EXPECT_OUTPUT("--blocks-are-clusters pass");
    use_test_device("rtx5090");
    EXPECT_EXIT(1, "shmoo explain --arch-specific --static-shared 200K");
    EXPECT_OUTPUT("PREDICTED, not measured: the stand-in was skipped");
}
