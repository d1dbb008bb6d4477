/* Wraps an operation in two snapshots, and says what it paged in. */

#include <fragscope/fragscope.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { table_size = 1 << 20 };

static volatile char* table;

static void fill_table(void) {
    table = malloc(table_size);
    for (size_t i = 0; table && i < table_size; ++i) {
        table[i] = 1;
    }
}

static void check(fragscope_status status) {
    if (status != FRAGSCOPE_OK) {
        fprintf(stderr, "%s\n", fragscope_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    fragscope_snapshot* before = NULL;
    fragscope_snapshot* after = NULL;
    check(fragscope_snapshot_take(FRAGSCOPE_SELF, &before));
    fill_table();
    check(fragscope_snapshot_take(FRAGSCOPE_SELF, &after));

    fragscope_totals totals;
    char* report = NULL;
    check(fragscope_compare(before, after, &totals));
    check(fragscope_report(before, after, FRAGSCOPE_BRIEF, &report));
    printf("Filling the table paged in %" PRIu64 " KiB of private memory.\n\n%s", totals.private_bytes / 1024, report);

    check(fragscope_report_free(&report));
    check(fragscope_snapshot_free(&before));
    check(fragscope_snapshot_free(&after));
    return totals.private_bytes >= table_size ? EXIT_SUCCESS : EXIT_FAILURE;
}
