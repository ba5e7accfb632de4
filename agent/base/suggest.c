#include "nodeboot/base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "nodeboot/base/cost.h"

enum { NAME_BYTES = 64 };

static size_t normalize(const char *name, char ret_letters[NAME_BYTES]) {
    size_t size = 0;
    for (const char *end = name + strnlen(name, 2 * (size_t)NAME_BYTES);
         name < end && size < NAME_BYTES; name++) {
        if (*name != '-' && *name != '_')
            ret_letters[size++] = (char)tolower((unsigned char)*name);
    }
    return size;
}

/* Edits of one letter, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[NAME_BYTES + 1][NAME_BYTES + 1] = {0};
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    char a[NAME_BYTES], b[NAME_BYTES];
    size_t a_size = normalize(suggestion->written, a), b_size = normalize(candidate, b);
    cost_bytes(4 * (a_size + b_size));
    size_t allowed = MIN(MAX(a_size, b_size) / 4, 4);
    if (MAX(a_size, b_size) - MIN(a_size, b_size) > allowed)
        return;
    cost_bytes(4 * a_size * b_size);
    size_t distance = edit_distance(a, a_size, b, b_size);
    if (distance <= allowed && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
