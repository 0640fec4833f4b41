/* Counts the words of a text by their first letter, as a stream pipeline, and reports the mean
 * length of each letter's words after every thousand of them. It reads the file that it is given,
 * or else a text of its own, and checks the counts against a plain loop. */
#include <ctrl/ctrl.h>
#include <ctrl/stream.h>

#include <stdio.h>
#include <string.h>

#define LINE 64
#define LETTERS 26

CTRL_DECLARE(typedef struct { char text[LINE]; } Line;);
CTRL_DECLARE(typedef struct { int32_t letter, length; } Word;);
CTRL_DECLARE(typedef struct {
    int32_t letter, words;
    float length;
} Summary;);
CTRL_FUNCTION(int letter_of(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' : -1;
});

static CtrlStream *open_pipeline(PCtrl ctrl, bool (*consume)(void *, const void *, int64_t),
                                 void *context) {
    CtrlOperator split = Ctrl_FlatMap(split, Line, Word, LINE / 2, {
        for (int i = 0; i < LINE; i++) {
            if (letter_of(in.text[i]) >= 0 && out.length++ == 0)
                out.letter = letter_of(in.text[i]);
            if (out.length > 0 && (letter_of(in.text[i]) < 0 || i == LINE - 1)) {
                ctrl_emit(out);
                out.length = 0;
            }
        }
    });
    split.replicas = 2;

    CtrlOperator keep = Ctrl_Filter(keep, Word, { return in.length >= *shortest; });
    Ctrl_State(keep, CONSTANT, int32_t, shortest, 1);

    CtrlOperator summarise =
        Ctrl_Window(summarise, Word, Summary, Ctrl_Tumbling(1000, int32_t, in.length), {
            out.letter = key;
            out.words = count;
            out.length = (float)ctrl_window_sum() / count;
            ctrl_emit(out);
        });
    Ctrl_Key(summarise, in.letter, LETTERS);
    summarise.replicas = 2;

    const CtrlOperator operators[] = {Ctrl_Source(lines, Line), split, keep, summarise,
                                      Ctrl_Sink(summaries, Summary)};
    CtrlPipeline pipeline = Ctrl_Pipeline(words, operators, 5);
    pipeline.consume = consume;
    pipeline.context = context;
    return Ctrl_OpenStream(ctrl, &pipeline);
}

static bool print_summaries(void *counts, const void *tuples, int64_t count) {
    for (const Summary *one = tuples; count-- > 0; one++) {
        printf("%c: %4d words of %.2f letters\n", 'a' + one->letter, one->words, one->length);
        ((int64_t *)counts)[one->letter] += one->words;
    }
    return true;
}

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : tmpfile();
    if (!file) {
        perror(argc > 1 ? argv[1] : "a temporary file");
        return 2;
    }
    for (int i = 0; argc == 1 && i < 400; i++)
        fputs("Still streams seem slow, and a flood is fast: so say the ferrymen.\n", file);
    if (argc == 1)
        fseek(file, 0, SEEK_SET);

    const int32_t shortest = 3;
    int64_t counts[LETTERS] = {0}, expected[LETTERS] = {0};
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    CtrlStream *stream = open_pipeline(ctrl, print_summaries, counts);
    Ctrl_SetState(stream, keep, shortest, &shortest, 1);

    /* A tuple holds whole words, and a word is cut short at half a tuple. */
    Line line = {{0}};
    for (int c = 0, used = 0, length = 0; c != EOF;) {
        c = getc(file);
        if (letter_of((char)c) >= 0) {
            if (length < LINE / 2)
                line.text[used + length++] = (char)c;
            continue;
        }
        if (length >= shortest)
            expected[letter_of(line.text[used])]++;
        used += length + (length > 0);
        length = 0;
        if (used > LINE / 2 || c == EOF) {
            Ctrl_Push(stream, &line, 1);
            line = (Line){{0}};
            used = 0;
        }
    }
    fclose(file);
    Ctrl_CloseStream(stream);
    Ctrl_Destroy(ctrl);
    return memcmp(counts, expected, sizeof counts) != 0;
}
