// The finder against brute force, for every kind, precision, layout in memory and domain.
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "check.h"

enum { MOST = 120, ROOM = 1 << 16 };

typedef enum { PACKED_STRUCTS, SWAPPED_FIELDS, PADDED_STRUCTS, SEPARATE_ARRAYS, LAYOUTS } Layout;

typedef struct {
    cellide_shape shapes[MOST];
    cellide_filter filters[MOST];
    cellide_bodies bodies;
    // Each of these is followed by a page that cannot be read. The address sanitizer does not see the
    // library's own reads, so this is what catches one past the end of an array.
    char *ends[3];
} Set;

static void map_arrays(Set *set) {
    for (int array = 0; array < 3; array++) {
        char *start = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(start != MAP_FAILED && mprotect(start, ROOM, PROT_READ | PROT_WRITE) == 0);
        set->ends[array] = start + ROOM;
    }
}

static void store(cellide_array array, size_t body, const double *values, size_t width, size_t size) {
    void *field = (char *)array.data + body * array.stride;
    for (size_t place = 0; place < width; place++) {
        if (size == sizeof(float)) {
            ((float *)field)[place] = (float)values[place];
        } else {
            ((double *)field)[place] = values[place];
        }
    }
}

// The array whose last field ends `gap` bytes before `end`.
static cellide_array ending_at(char *end, size_t gap, size_t field, size_t stride, size_t count) {
    return (cellide_array){end - gap - field - (count - 1) * stride, stride};
}

static void fill(Set *set, uint32_t kind, uint32_t precision, Layout layout, size_t dim) {
    size_t count = MOST - random_below(20);
    size_t size = precision == CELLIDE_PRECISION_F32 ? sizeof(float) : sizeof(double);
    size_t second_width = kind == CELLIDE_KIND_BOX ? dim : kind == CELLIDE_KIND_SPHERE ? 1 : 0;
    size_t first_bytes = dim * size;
    size_t second_bytes = second_width * size;
    size_t stride = first_bytes + second_bytes + (layout == PADDED_STRUCTS ? 3 * size : 0);
    char *end = set->ends[0];
    // These bytes are NaN in either precision, so reading a gap between the fields is an error.
    memset(end - ROOM, 0xff, ROOM);

    cellide_array first = ending_at(end, second_bytes, first_bytes, stride, count);
    cellide_array second = ending_at(end, 0, second_bytes, stride, count);
    if (layout == SWAPPED_FIELDS) {
        first = ending_at(end, 0, first_bytes, stride, count);
        second = ending_at(end, first_bytes, second_bytes, stride, count);
    } else if (layout == SEPARATE_ARRAYS) {
        first = ending_at(end, 0, first_bytes, first_bytes, count);
        second = ending_at(set->ends[1], 0, second_bytes, second_bytes, count);
    }
    cellide_bodies bodies = {
        .struct_size = sizeof bodies, .count = count, .kind = kind, .precision = precision};
    if (kind == CELLIDE_KIND_BOX) {
        bodies.min = first;
        bodies.max = second;
    } else {
        bodies.centres = first;
        bodies.radii = kind == CELLIDE_KIND_SPHERE ? second : bodies.radii;
    }
    if (random_below(2)) {
        size_t filter_stride = sizeof(cellide_filter) + 4 * random_below(2);
        bodies.filters = ending_at(set->ends[2], 0, sizeof(cellide_filter), filter_stride, count);
    }

    for (size_t body = 0; body < count; body++) {
        cellide_shape *shape = &set->shapes[body];
        *shape = random_shape(kind);
        store(first, body, kind == CELLIDE_KIND_BOX ? shape->min : shape->centre, dim, size);
        store(second, body, kind == CELLIDE_KIND_BOX ? shape->max : &shape->radius, second_width, size);
        set->filters[body] = (cellide_filter){UINT32_MAX, UINT32_MAX};
        if (bodies.filters.data) {
            set->filters[body] = random_filter();
            char *field = (char *)bodies.filters.data + body * bodies.filters.stride;
            memcpy(field, &set->filters[body], sizeof(cellide_filter));
        }
    }
    set->bodies = bodies;
}

static bool should_pair(const Set *first, size_t i, const Set *second, size_t j,
                        const cellide_domain *domain, double margin) {
    return filters_allow(first->filters[i], second->filters[j]) &&
           shapes_touch(&first->shapes[i], &second->shapes[j], domain, margin);
}

static void compare_pairs(const cellide_pair *pairs, size_t count, const Set *first, const Set *second,
                          const cellide_domain *domain, double margin) {
    size_t next = 0;
    for (size_t i = 0; i < first->bodies.count; i++) {
        for (size_t j = first == second ? i + 1 : 0; j < second->bodies.count; j++) {
            if (should_pair(first, i, second, j, domain, margin)) {
                CHECK(next < count && pairs[next].i == i && pairs[next].j == j);
                next++;
            }
        }
    }
    CHECK(next == count && count > 0);
}

static void compare_lists(cellide_lists lists, const Set *set, const cellide_domain *domain, double margin) {
    CHECK(lists.count == set->bodies.count && lists.offsets[0] == 0 && lists.shifts == NULL);
    size_t next = 0;
    for (size_t i = 0; i < lists.count; i++) {
        for (size_t j = 0; j < lists.count; j++) {
            if (i != j && should_pair(set, i, set, j, domain, margin)) {
                CHECK(next < lists.offsets[i + 1] && lists.indices[next] == j);
                next++;
            }
        }
        CHECK(next == lists.offsets[i + 1]);
    }
}

static int by_indices(const void *left, const void *right) {
    const cellide_pair *a = left;
    const cellide_pair *b = right;
    return a->i != b->i ? (int)a->i - (int)b->i : (int)a->j - (int)b->j;
}

static void test_unsorted(cellide_finder *finder, const Set *set, const cellide_domain *domain) {
    static cellide_pair copy[MOST * MOST];
    const cellide_pair *pairs;
    size_t count;
    OK(cellide_finder_set_margin(finder, 0));
    OK(cellide_finder_set_sorted(finder, false));
    OK(cellide_finder_find(finder, &set->bodies, &pairs, &count));
    memcpy(copy, pairs, count * sizeof *pairs);
    qsort(copy, count, sizeof *pairs, by_indices);
    compare_pairs(copy, count, set, set, domain, 0);
}

// The random lengths fit a float, so they would not show it if doubles were rounded on the way.
static void test_last_bit(uint32_t backend) {
    double centres[3][3] = {{0, 0, 0}, {1, 0, 0}, {0, nextafter(1, 2), 0}};
    double radii[3] = {0.5, 0.5, 0.5};
    cellide_bodies bodies = {.struct_size = sizeof bodies, .count = 3, .kind = CELLIDE_KIND_SPHERE,
                             .precision = CELLIDE_PRECISION_F64, .centres = {centres, sizeof centres[0]},
                             .radii = {radii, sizeof radii[0]}};
    cellide_finder *finder;
    const cellide_pair *pairs;
    size_t count;
    OK(cellide_finder_create(backend, &finder));
    OK(cellide_finder_find(finder, &bodies, &pairs, &count));
    CHECK(count == 1 && pairs[0].i == 0 && pairs[0].j == 1);
    OK(cellide_finder_destroy(finder));
}

void test_pairs(uint32_t backend) {
    static Set first;
    static Set second;
    map_arrays(&first);
    map_arrays(&second);
    cellide_finder *finder;
    cellide_domain domain;
    OK(cellide_finder_create(backend, &finder));
    for (int number = 0; number < DOMAINS; number++) {
        domain = domain_number(number);
        OK(cellide_finder_set_domain(finder, &domain));
        // One bit of `form` is the precision, the next two are the layout, and the rest is the kind.
        for (uint32_t form = 0; form < 2 * LAYOUTS * 3; form++) {
            uint32_t kind = CELLIDE_KIND_POINT + form / (2 * LAYOUTS);
            fill(&first, kind, CELLIDE_PRECISION_F32 + form % 2, (Layout)(form / 2 % LAYOUTS), domain.dim);
            uint32_t second_kind = CELLIDE_KIND_POINT + random_below(3);
            uint32_t second_precision = CELLIDE_PRECISION_F32 + random_below(2);
            fill(&second, second_kind, second_precision, (Layout)random_below(LAYOUTS), domain.dim);
            double margin = kind == CELLIDE_KIND_POINT ? 1.25 : 0.25 * random_below(2);
            OK(cellide_finder_set_margin(finder, margin));

            const cellide_pair *pairs;
            size_t count;
            cellide_lists lists;
            OK(cellide_finder_find(finder, &first.bodies, &pairs, &count));
            compare_pairs(pairs, count, &first, &first, &domain, margin);
            OK(cellide_finder_find_between(finder, &first.bodies, &second.bodies, &pairs, &count));
            compare_pairs(pairs, count, &first, &second, &domain, margin);
            OK(cellide_finder_find_lists(finder, &first.bodies, &lists));
            compare_lists(lists, &first, &domain, margin);
        }
    }
    test_unsorted(finder, &first, &domain);
    OK(cellide_finder_destroy(finder));
    test_last_bit(backend);
}
