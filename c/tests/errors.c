// Bad input gives a status and a message that names the cause, and leaves the handle usable.
#include "check.h"

static const float spheres[3][4] = {{0, 0, 0, 1}, {1, 0, 0, 1}, {2, 0, 0, 1}};

static const cellide_bodies good = {
    .struct_size = sizeof good,
    .count = 3,
    .kind = CELLIDE_KIND_SPHERE,
    .precision = CELLIDE_PRECISION_F32,
    .centres = {&spheres[0][0], sizeof spheres[0]},
    .radii = {&spheres[0][3], sizeof spheres[0]},
};

// Searches the good bodies with one field changed.
#define REFUSES_BODIES(change, status, text)                                       \
    do {                                                                           \
        cellide_bodies bad = good;                                                 \
        bad.change;                                                                \
        OK(cellide_finder_find(finder, &good, &pairs, &count));                    \
        CHECK(count == 3);                                                         \
        FAILS(cellide_finder_find(finder, &bad, &pairs, &count), status, text);    \
        CHECK(pairs == NULL && count == 0);                                        \
    } while (0)

static void test_bodies(cellide_finder *finder) {
    const cellide_pair *pairs;
    size_t count;
    const float not_finite[3][4] = {{0, 0, 0, 1}, {0, NAN, 0, 1}, {0, 0, 0, INFINITY}};
    const float negative[3][4] = {{1}, {1}, {-1}};
    REFUSES_BODIES(struct_size = 0, INVALID_ARGUMENT, "bodies.struct_size: is 0");
    REFUSES_BODIES(struct_size += 8, INVALID_ARGUMENT, "no older than the header");
    REFUSES_BODIES(count = SIZE_MAX, INVALID_ARGUMENT, "bodies.count");
    REFUSES_BODIES(count = 500000001, INVALID_ARGUMENT, "the limit is 500000000");
    REFUSES_BODIES(kind = 0, INVALID_ARGUMENT, "bodies.kind: is 0");
    REFUSES_BODIES(kind = 4, INVALID_ARGUMENT, "bodies.kind: is 4");
    REFUSES_BODIES(kind = CELLIDE_KIND_POINT, INVALID_ARGUMENT, "bodies.radii: is given");
    REFUSES_BODIES(kind = CELLIDE_KIND_BOX, INVALID_ARGUMENT, "bodies.centres: is given");
    REFUSES_BODIES(precision = UINT32_MAX, INVALID_ARGUMENT, "bodies.precision");
    REFUSES_BODIES(centres.data = NULL, INVALID_ARGUMENT, "bodies.centres.data: is NULL");
    REFUSES_BODIES(radii.data = NULL, INVALID_ARGUMENT, "bodies.radii.data: is NULL");
    REFUSES_BODIES(centres.data = (const char *)spheres + 1, INVALID_ARGUMENT, "not aligned to 4");
    REFUSES_BODIES(radii.stride = 0, INVALID_ARGUMENT, "bodies.radii.stride: is 0");
    REFUSES_BODIES(centres.stride = 8, INVALID_ARGUMENT, "at least the field's 12");
    REFUSES_BODIES(centres.stride = 14, INVALID_ARGUMENT, "a multiple of 4");
    REFUSES_BODIES(centres.stride = (size_t)-16, INVALID_ARGUMENT, "overflow");
    REFUSES_BODIES(centres.stride = SIZE_MAX / 4 + 1, INVALID_ARGUMENT, "overflow");
    REFUSES_BODIES(filters = ((cellide_array){spheres, 4}), INVALID_ARGUMENT, "bodies.filters.stride");
    REFUSES_BODIES(centres.data = not_finite, INVALID_BODY, "body 1");
    REFUSES_BODIES(radii.data = &not_finite[0][3], INVALID_BODY, "body 2");
    REFUSES_BODIES(radii.data = negative, INVALID_BODY, "body 2");

    cellide_bodies boxes = {.struct_size = sizeof boxes, .count = 1, .kind = CELLIDE_KIND_BOX,
                            .precision = CELLIDE_PRECISION_F32, .min = {spheres[1], 16}};
    INVALID(cellide_finder_find_between(finder, &good, &boxes, &pairs, &count), "second.max.data");
    boxes.max = (cellide_array){spheres[0], 16};
    FAILS(cellide_finder_find_between(finder, &good, &boxes, &pairs, &count), INVALID_BODY, "second set");

    cellide_bodies none = {
        .struct_size = sizeof none, .kind = CELLIDE_KIND_BOX, .precision = CELLIDE_PRECISION_F64};
    cellide_lists lists;
    OK(cellide_finder_find_between(finder, &good, &none, &pairs, &count));
    CHECK(pairs == NULL && count == 0);
    OK(cellide_finder_find_lists(finder, &none, &lists));
    CHECK(lists.count == 0 && lists.offsets[0] == 0 && lists.indices == NULL);
}

static void test_finder(void) {
    cellide_finder *finder;
    const cellide_pair *pairs;
    size_t count;
    cellide_lists lists;
    cellide_domain open = {.dim = 3};
    INVALID(cellide_finder_create(3, &finder), "backend: is 3");
    CHECK(finder == NULL);
    INVALID(cellide_finder_create(CELLIDE_BACKEND_CPU, NULL), "finder: is NULL");
    INVALID(cellide_finder_set_domain(NULL, &open), "finder: is NULL");
    INVALID(cellide_finder_set_margin(NULL, 0), "finder: is NULL");
    INVALID(cellide_finder_set_max_pairs(NULL, 1), "finder: is NULL");
    INVALID(cellide_finder_set_sorted(NULL, true), "finder: is NULL");
    INVALID(cellide_finder_find(NULL, &good, &pairs, &count), "finder: is NULL");
    INVALID(cellide_finder_find_lists(NULL, &good, &lists), "finder: is NULL");
    OK(cellide_finder_destroy(NULL));

    OK(cellide_finder_create(CELLIDE_BACKEND_AUTO, &finder));
    INVALID(cellide_finder_find(finder, NULL, &pairs, &count), "bodies: is NULL");
    INVALID(cellide_finder_find(finder, &good, NULL, &count), "pairs: is NULL");
    INVALID(cellide_finder_find(finder, &good, &pairs, NULL), "count: is NULL");
    INVALID(cellide_finder_find_between(finder, NULL, &good, &pairs, &count), "first: is NULL");
    INVALID(cellide_finder_find_between(finder, &good, NULL, &pairs, &count), "second: is NULL");
    INVALID(cellide_finder_find_lists(finder, NULL, &lists), "bodies: is NULL");
    INVALID(cellide_finder_find_lists(finder, &good, NULL), "lists: is NULL");
    INVALID(cellide_finder_set_margin(finder, NAN), "margin: is NaN");
    INVALID(cellide_finder_set_margin(finder, -1), "margin: is -1");
    INVALID(cellide_finder_set_domain(finder, NULL), "domain: is NULL");

    const struct {
        cellide_domain domain;
        const char *message;
    } domains[] = {
        {{.dim = 0}, "domain.dim: is 0"},
        {{.dim = 4}, "domain.dim: is 4"},
        {{.dim = 3, .boundaries = {0, 2, 0}}, "domain.boundaries[1]: is 2"},
        {{.dim = 2, .boundaries = {CELLIDE_BOUNDARY_PERIODIC}}, "x runs from 0.0 to 0.0"},
        {{.dim = 3, .max = {1, 1, NAN}}, "NaN"},
        {{.dim = 3, .max = {1, 1, 1}, .tilt = {0, 65, 0}}, "tilt: xz"},
    };
    for (size_t n = 0; n < sizeof domains / sizeof *domains; n++) {
        INVALID(cellide_finder_set_domain(finder, &domains[n].domain), domains[n].message);
    }
    test_bodies(finder);
    OK(cellide_finder_set_max_pairs(finder, 2));
    FAILS(cellide_finder_find(finder, &good, &pairs, &count), TOO_MANY_PAIRS, "more than 2");
    OK(cellide_finder_destroy(finder));
}

#define REFUSES_OPTIONS(change, status, text)                                              \
    do {                                                                                   \
        cellide_neighbour_options bad = options;                                           \
        bad.change;                                                                        \
        OK(cellide_neighbour_finder_find(finder, &points, &options, &lists));              \
        CHECK(lists.offsets[3] == 4);                                                      \
        FAILS(cellide_neighbour_finder_find(finder, &points, &bad, &lists), status, text); \
        CHECK(lists.count == 0 && lists.offsets == NULL);                                  \
    } while (0)

static void test_neighbour_finder(void) {
    cellide_neighbour_finder *finder;
    cellide_neighbour_options options = {.struct_size = sizeof options, .cutoff = 2, .dim = 3};
    cellide_lists lists;
    cellide_bodies points = good;
    points.kind = CELLIDE_KIND_POINT;
    points.radii.data = NULL;
    INVALID(cellide_neighbour_finder_create(UINT32_MAX, &finder), "backend");
    INVALID(cellide_neighbour_finder_create(CELLIDE_BACKEND_CPU, NULL), "finder: is NULL");
    OK(cellide_neighbour_finder_destroy(NULL));
    OK(cellide_neighbour_finder_create(CELLIDE_BACKEND_AUTO, &finder));
    INVALID(cellide_neighbour_finder_find(NULL, &points, &options, &lists), "finder: is NULL");
    INVALID(cellide_neighbour_finder_find(finder, NULL, &options, &lists), "points: is NULL");
    INVALID(cellide_neighbour_finder_find(finder, &points, NULL, &lists), "options: is NULL");
    INVALID(cellide_neighbour_finder_find(finder, &points, &options, NULL), "lists: is NULL");
    INVALID(cellide_neighbour_finder_find(finder, &good, &options, &lists), "points.kind");
    REFUSES_OPTIONS(struct_size -= 8, INVALID_ARGUMENT, "options.struct_size");
    REFUSES_OPTIONS(dim = 1, INVALID_ARGUMENT, "options.dim");
    REFUSES_OPTIONS(cutoff = NAN, INVALID_ARGUMENT, "cutoff");
    REFUSES_OPTIONS(skin = -1, INVALID_ARGUMENT, "skin");
    REFUSES_OPTIONS(boundaries[2] = 7, INVALID_ARGUMENT, "options.boundaries[2]: is 7");
    REFUSES_OPTIONS(boundaries[0] = CELLIDE_BOUNDARY_PERIODIC, INVALID_ARGUMENT, "singular");
    REFUSES_OPTIONS(max_pairs = 3, TOO_MANY_PAIRS, "more than 3");

    points.count = 0;
    OK(cellide_neighbour_finder_find(finder, &points, &options, &lists));
    CHECK(lists.count == 0 && lists.offsets[0] == 0 && lists.indices == NULL);
    points.filters = good.centres;
    INVALID(cellide_neighbour_finder_find(finder, &points, &options, &lists), "points.filters");
    OK(cellide_neighbour_finder_destroy(finder));
}

static void test_stale(cellide_broad_phase *phase, cellide_body_handle body) {
    cellide_shape point = {.kind = CELLIDE_KIND_POINT};
    FAILS(cellide_broad_phase_move(phase, body, &point), STALE_HANDLE, "stale");
    FAILS(cellide_broad_phase_set_filter(phase, body, NULL), STALE_HANDLE, "stale");
    FAILS(cellide_broad_phase_set_static(phase, body, true), STALE_HANDLE, "stale");
    FAILS(cellide_broad_phase_remove(phase, body), STALE_HANDLE, "stale");
}

static void test_phase(void) {
    cellide_domain open = {.dim = 3};
    cellide_shape ball = {.kind = CELLIDE_KIND_SPHERE, .radius = 1};
    cellide_cast ray = {.shape = ball, .direction = {1}, .max_distance = 1};
    cellide_broad_phase *phase;
    cellide_broad_phase *other;
    cellide_body_handle body;
    cellide_body_handle stale;
    cellide_events events;
    cellide_hit hit;
    INVALID(cellide_broad_phase_create(9, &open, &phase), "backend: is 9");
    INVALID(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, NULL, &phase), "domain: is NULL");
    INVALID(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &open, NULL), "phase: is NULL");
    INVALID(cellide_broad_phase_insert(NULL, &ball, NULL, 1, &body), "phase: is NULL");
    INVALID(cellide_broad_phase_move(NULL, 1, &ball), "phase: is NULL");
    INVALID(cellide_broad_phase_remove(NULL, 1), "phase: is NULL");
    INVALID(cellide_broad_phase_set_filter(NULL, 1, NULL), "phase: is NULL");
    INVALID(cellide_broad_phase_set_static(NULL, 1, true), "phase: is NULL");
    INVALID(cellide_broad_phase_update(NULL, &events), "phase: is NULL");
    INVALID(cellide_broad_phase_touching(NULL, NULL, NULL), "phase: is NULL");
    INVALID(cellide_broad_phase_query(NULL, &ball, NULL, NULL, NULL), "phase: is NULL");
    INVALID(cellide_broad_phase_cast(NULL, &ray, NULL, NULL, NULL, &hit), "phase: is NULL");
    INVALID(cellide_broad_phase_cast_all(NULL, &ray, NULL, NULL, NULL), "phase: is NULL");
    OK(cellide_broad_phase_destroy(NULL));

    OK(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &open, &phase));
    OK(cellide_broad_phase_create(CELLIDE_BACKEND_CPU, &open, &other));
    OK(cellide_broad_phase_insert(phase, &ball, NULL, 1, &body));
    OK(cellide_broad_phase_insert(other, &ball, NULL, 1, &stale));
    test_stale(phase, stale);
    test_stale(phase, 0);
    test_stale(phase, UINT64_MAX);
    OK(cellide_broad_phase_insert(phase, &ball, NULL, 2, &stale));
    OK(cellide_broad_phase_remove(phase, stale));
    test_stale(phase, stale);
    // This body takes the removed one's slot.
    OK(cellide_broad_phase_insert(phase, &ball, NULL, 3, &body));
    test_stale(phase, stale);

    cellide_shape no_kind = {.radius = 1};
    cellide_shape not_finite = {.kind = CELLIDE_KIND_POINT, .centre = {NAN}};
    INVALID(cellide_broad_phase_insert(phase, &ball, NULL, 3, &stale), "id: 3");
    CHECK(stale == 0);
    INVALID(cellide_broad_phase_insert(phase, NULL, NULL, 4, &stale), "shape: is NULL");
    INVALID(cellide_broad_phase_insert(phase, &ball, NULL, 4, NULL), "body: is NULL");
    INVALID(cellide_broad_phase_insert(phase, &no_kind, NULL, 4, &stale), "shape.kind: is 0");
    FAILS(cellide_broad_phase_insert(phase, &not_finite, NULL, 4, &stale), INVALID_BODY, "its id is 4");
    FAILS(cellide_broad_phase_move(phase, body, &not_finite), INVALID_BODY, "its id is 3");
    INVALID(cellide_broad_phase_move(phase, body, NULL), "shape: is NULL");
    INVALID(cellide_broad_phase_update(phase, NULL), "events: is NULL");
    INVALID(cellide_broad_phase_touching(phase, NULL, NULL), "visit: is NULL");
    INVALID(cellide_broad_phase_query(phase, NULL, NULL, NULL, NULL), "shape: is NULL");
    INVALID(cellide_broad_phase_query(phase, &ball, NULL, NULL, NULL), "visit: is NULL");
    INVALID(cellide_broad_phase_cast_all(phase, &ray, NULL, NULL, NULL), "visit: is NULL");
    INVALID(cellide_broad_phase_cast(phase, NULL, NULL, NULL, NULL, &hit), "cast: is NULL");
    INVALID(cellide_broad_phase_cast(phase, &ray, NULL, NULL, NULL, NULL), "hit: is NULL");
    ray.direction[0] = 0;
    INVALID(cellide_broad_phase_cast(phase, &ray, NULL, NULL, NULL, &hit), "direction");
    ray.direction[0] = 1;
    ray.shape = not_finite;
    INVALID(cellide_broad_phase_cast(phase, &ray, NULL, NULL, NULL, &hit), "NaN");

    // None of the refused calls left a trace.
    OK(cellide_broad_phase_update(phase, &events));
    CHECK(events.began_count == 1 && events.began[0].a == 1 && events.began[0].b == 3);
    CHECK(events.ended_count == 0 && events.ended == NULL);
    OK(cellide_broad_phase_destroy(phase));
    OK(cellide_broad_phase_destroy(other));
}

void test_errors(void) {
    CHECK(strcmp(cellide_last_error(), "") == 0);
    test_finder();
    test_neighbour_finder();
    test_phase();
}
