/* Whole commands on small real inputs. The expected answers are model-labelled, from NVIDIA's
 * documents and from launches on an H100 and an H200. */
#include "inspect/messages.h"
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

enum {
    MESSAGE_ID,
    MESSAGE_TEXT,
    MESSAGE_MODEL,
    MESSAGE_EXIT,
    MESSAGE_WORDS
};

TEST_ROWS(each_message_is_explained_however_it_is_pasted, "messages.tsv")
{
    FILE *file = fopen("message", "we");
    fprintf(file, "%s\n", row[MESSAGE_TEXT]);
    fclose(file);
    EXPECT_EXIT(row[MESSAGE_EXIT][0] - '0',
                "shmoo explain --from message --model %s --format json > clean",
                row[MESSAGE_MODEL]);
    EXPECT_EXIT(0, "jq -r '.messages[] | .rule, .text, .advice[], .possible_causes[]' clean");
    expect_words(last_output, row[MESSAGE_ID], true);
    expect_words(last_output, row[MESSAGE_WORDS], true);
    EXPECT_EXIT(0,
                "{ printf 'Traceback (most recent call last):\\n  File \"a.py\", line 3\\n'; fmt "
                "-w 40 message; } | sed 's/$/\\r/' | "
                "{ shmoo explain --from - --model %s --format json; true; } | cmp - clean",
                row[MESSAGE_MODEL]);
}

TEST_EACH(each_type_of_message_has_an_example, message_type_count)
{
    EXPECT_EXIT(0, "cut -f 1 $INPUTS/messages.tsv | grep -x %s", message_types[_i].id);
}
