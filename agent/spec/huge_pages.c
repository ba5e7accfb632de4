/* Pools of huge pages. The rules are those of modeled-types/src/hugepages.rs in Bottlerocket's
 * settings SDK. */

#include "steps.h"

enum { NUMBER_MAX_DIGITS = 9 };

/* Reads the digits at `*text`, and moves past them. Negative if there are none, or too many. */
static int64_t take_number(const char **text) {
    size_t digits = strspn(*text, TEXT_DIGITS);
    int64_t number = 0;
    if (!digits || digits > NUMBER_MAX_DIGITS)
        return -1;
    while (digits--)
        number = number * 10 + (*(*text)++ - '0');
    return number;
}

/* 0 if it is not the size of a page. */
static int64_t size_in_kib(const char *text) {
    int64_t size = take_number(&text);
    for (const char *const *unit = STRINGS("Ki", "Mi", "Gi", "Ti"); *unit && size > 0;
         unit++, size *= 1024) {
        if (text_equal(text, *unit))
            return size & (size - 1) ? 0 : size;
    }
    return 0;
}

/* "512" gives {all: 512}, and "0:128,1:256" gives {0: 128, 1: 256}. NULL if it is neither. */
static Doc *read_counts(Arena *arena, const Doc *count) {
    Doc *counts = doc_new(arena, DOC_MAP, count->origin);
    const char *text = count->text;
    do {
        int64_t number = take_number(&text);
        const char *node = "all";
        if (*text == ':' && number >= 0) {
            node = arena_printf(arena, "%d", (int)number);
            text++;
            number = take_number(&text);
        } else if (*text || counts->count) {
            return NULL;
        }
        if (number < 0 || (*text && *text != ','))
            return NULL;
        doc_set_int(counts, node, number);
    } while (*text++);
    return counts;
}

static void check_memory(Spec *spec, Origin origin, double total_kib) {
    bool is_essential =
        doc_bool(doc_get(spec_get(spec, SETTING_HUGE_PAGE_POLICY), "essential"), false);
    if (spec->facts->memory_mib && total_kib / 1024 >= (double)spec->facts->memory_mib)
        findings_warn(spec->findings, CODE_HUGE_PAGES, origin,
                      "these huge pages take %.0f MiB, but the machine has %lld MiB%s",
                      total_kib / 1024, (long long)spec->facts->memory_mib,
                      is_essential ? ", so kubelet will not start" : "");
}

void huge_pages_resolve(Spec *spec) {
    const Doc *given = spec_get(spec, SETTING_HUGE_PAGES);
    Doc *by_size[64] = {0};
    double total_kib = 0;
    DOC_EACH (pool, given) {
        int64_t size = size_in_kib(pool->key);
        const Doc *count = doc_get(pool->value, "count");
        Doc *counts = read_counts(spec->arena, count);
        if (!size) {
            findings_error(spec->findings, CODE_HUGE_PAGES, pool->origin,
                           "'%s' is not the size of a huge page, such as 2Mi or 1Gi", pool->key);
        } else if (!counts) {
            findings_error(spec->findings, CODE_HUGE_PAGES, count->origin,
                           "'%s' is not a count of huge pages", count->text);
            findings_help(spec->findings, "write \"512\", or by NUMA node \"0:128,1:256\"");
        } else if (by_size[__builtin_ctzll((uint64_t)size)]) {
            findings_error(spec->findings, CODE_HUGE_PAGES, pool->origin,
                           "huge pages of the size %s are given twice, in two spellings",
                           pool->key);
        } else {
            by_size[__builtin_ctzll((uint64_t)size)] = counts;
            DOC_EACH (node, counts)
                total_kib += (double)size * (double)node->value->integer;
        }
    }
    if (!given)
        return;
    check_memory(spec, given->origin, total_kib);

    /* The largest come first, while memory is least fragmented. */
    Doc *pools = doc_new(spec->arena, DOC_MAP, given->origin);
    for (size_t power = COUNT_OF(by_size); power--;) {
        if (by_size[power])
            doc_set(pools, arena_printf(spec->arena, "%llukB", 1ULL << power), by_size[power]);
    }
    spec->merged.settings[SETTING_HUGE_PAGES] = pools;
}
