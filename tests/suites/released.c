/* The two promises: what a release's commands gave, and the files that it wrote, keep working. */
#include "base/file.h"
#include "tests/support/support.h"

static const struct {
    const char *commit;
    size_t commands;
    const char *results_files;
} releases[] = {{"c1c48ff", 57, "8\n"}, {"3af6222", 59, "6\n"}};

static void use_release(const char *commit)
{
    AUTO_FREE char *folder = text_format("%s/tests/released/%s", getenv("SHMOO_SOURCE"), commit);
    setenv("RELEASED", folder, 1);
    use_test_device("");
}

static void expect_facts_kept(const char *command, char *facts)
{
    setenv("COMMAND", command, 1);
    EXPECT_EXIT(0, "$RELEASED/../describe \"$COMMAND\" | cut -f2 | sed 's/.*/ & /'");
    for (const char *fact; (fact = strsep(&facts, " "));)
        ck_assert_msg(strstr(last_output, phrase(" %s ", fact).text), "%s: no %s in%.1500s",
                      command, fact, last_output);
}

TEST_EACH(released_commands_keep_their_flags_exit_codes_fields_and_columns, COUNT_OF(releases))
{
    use_release(releases[_i].commit);
    AUTO_FREE char *path = text_format("%s/interface.tsv", getenv("RELEASED"));
    Bytes table;
    Error error = {0};
    ck_assert_msg(file_read_text(path, MIB, &table, &error), "%s", error.message);
    bool can_watch = shell("test -e $SHMOO_BUILD/libshmoo-watch.so") == 0;
    size_t rows = 0;
    for (char *rest = table.data; *rest; rows++) {
        const char *command = strsep(&rest, "\t");
        char *facts = strsep(&rest, "\n");
        if (can_watch || !text_starts_with(command, "shmoo watch"))
            expect_facts_kept(command, facts);
    }
    ck_assert_uint_eq(rows, releases[_i].commands);
    free(table.data);
}

TEST_EACH(released_files_are_never_recorded_again, COUNT_OF(releases))
{
    use_release(releases[_i].commit);
    EXPECT_EXIT(0, "cd $RELEASED && sha256sum --check --quiet SHA256SUMS");
}

/* Keys may be added, so each value of the old file is looked up in the new. */
TEST_EACH(released_results_open_whole, COUNT_OF(releases))
{
    use_release(releases[_i].commit);
    EXPECT_EXIT(0, "for file in $RELEASED/*.json; do shmoo plot $file --format json | jq -e "
                   "--slurpfile old $file '. as $new | $old[0] | [paths(type | . != \"object\" and "
                   ". != \"array\") as "
                   "$path | getpath($path) == ($new | getpath($path))] | all' || exit; done | "
                   "grep -c true");
    ck_assert_str_eq(last_output, releases[_i].results_files);
}

TEST(released_records_of_launches_open_whole)
{
    use_release("3af6222");
    EXPECT_EXIT(0, "for file in $RELEASED/launches/*.json; do "
                   "{ shmoo audit --launches $file --model H100 --format json || true; } | jq -e "
                   "--slurpfile old $file '[.launches[] | [.symbol, .count]] == "
                   "[$old[0].launches[] | [.mangled, .count]]' || exit; done | grep -c true");
    ck_assert_str_eq(last_output, "3\n");
}

static const struct {
    const char *name, *check;
    int status;
} saved_audits[] = {
    {"passes", "kernel row_scale/8.0 PASS", 0},
    {"fails-at-1024", "kernel _Z4blurPfi/9.0 FAIL", 1},
    {"fails-to-compile", "kernel gather/8.0 FAIL", 1},
    {"unread", "cut.cubin INCOMPLETE", 3},
};

TEST_EACH(released_audits_open_whole_and_keep_their_verdict, COUNT_OF(saved_audits))
{
    use_release("3af6222");
    EXPECT_EXIT(saved_audits[_i].status,
                "cp $RELEASED/audits/%s.json old && shmoo audit old --format json | tee new",
                saved_audits[_i].name);
    EXPECT_CHECK(saved_audits[_i].check);
    EXPECT_EXIT(0,
                "jq -c '[.kernels[] | [.symbol, .model, .regs, .outcome]] | sort' old new | uniq "
                "| wc -l | grep -x 1");
}
