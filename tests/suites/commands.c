/* Whole commands on small real inputs. The expected answers are model-labelled, from NVIDIA's
 * documents and from launches on an H100 and an H200. */
#include "tests/support/support.h"

static void expect_words(const char *text, const char *list, bool wanted)
{
    AUTO_FREE char *copy = text_copy(list);
    for (char *rest = copy, *words; (words = strsep(&rest, ";"));)
        ck_assert_msg(!*words || has_words(text, words) == wanted, "%s: '%s' is %s:\n%.3000s",
                      row[0], words, wanted ? "not in" : "in", text);
}

TEST_ROWS(each_command_gets_its_answer, "commands.tsv")
{
    enum {
        ID,
        COMMAND,
        EXITS,
        WANTED,
        UNWANTED
    };
    int status = shell("cp $INPUTS/kernels/* $INPUTS/logs/* . && { %s; } 2>&1", row[COMMAND]);
    ck_assert_msg(status < 10 && strchr(row[EXITS], '0' + status), "%s: exit %d\n%.3000s", row[ID],
                  status, last_output);
    expect_words(last_output, row[WANTED], true);
    expect_words(last_output, row[UNWANTED], false);
}
