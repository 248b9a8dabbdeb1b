// The numbers that compiled programs depend on. A change that fails here breaks those programs.
#include <cellide.h>

#define KEEPS(condition) _Static_assert(condition, #condition)

KEEPS(CELLIDE_STATUS_OK == 0 && CELLIDE_STATUS_INVALID_ARGUMENT == 1 && CELLIDE_STATUS_INVALID_BODY == 2);
KEEPS(CELLIDE_STATUS_STALE_HANDLE == 3 && CELLIDE_STATUS_TOO_MANY_PAIRS == 4);
KEEPS(CELLIDE_STATUS_OUT_OF_MEMORY == 5 && CELLIDE_STATUS_FILE == 6 && CELLIDE_STATUS_GPU == 7);
KEEPS(CELLIDE_STATUS_UNSTABLE == 8 && CELLIDE_STATUS_INTERRUPTED == 9 && CELLIDE_STATUS_BUSY == 10);
KEEPS(CELLIDE_STATUS_INTERNAL == 11 && sizeof(cellide_status) == 4 && sizeof(cellide_body_handle) == 8);
KEEPS(CELLIDE_BACKEND_AUTO == 0 && CELLIDE_BACKEND_CPU == 1 && CELLIDE_BACKEND_GPU == 2);
KEEPS(CELLIDE_BOUNDARY_OPEN == 0 && CELLIDE_BOUNDARY_PERIODIC == 1);
KEEPS(CELLIDE_CAST_ACTION_SKIP == 0 && CELLIDE_CAST_ACTION_CLIP == 1 && CELLIDE_CAST_ACTION_STOP == 2);
KEEPS(CELLIDE_KIND_POINT == 1 && CELLIDE_KIND_SPHERE == 2 && CELLIDE_KIND_BOX == 3);
KEEPS(CELLIDE_PRECISION_F32 == 1 && CELLIDE_PRECISION_F64 == 2);

#if SIZE_MAX == UINT64_MAX
#define SIZE(type, bytes) (sizeof(cellide_##type) == bytes)
#define AT(type, field, offset) (offsetof(cellide_##type, field) == offset)

KEEPS(SIZE(array, 16) && AT(array, stride, 8));
KEEPS(SIZE(cast, 120) && AT(cast, direction, 88) && AT(cast, max_distance, 112));
KEEPS(SIZE(domain, 88) && AT(domain, boundaries, 4) && AT(domain, min, 16) && AT(domain, max, 40));
KEEPS(AT(domain, tilt, 64));
KEEPS(SIZE(events, 32) && AT(events, began_count, 8) && AT(events, ended, 16) && AT(events, ended_count, 24));
KEEPS(SIZE(filter, 8) && AT(filter, mask, 4));
KEEPS(SIZE(hit, 48) && AT(hit, id, 8) && AT(hit, distance, 16) && AT(hit, shift, 24));
KEEPS(SIZE(id_pair, 16) && AT(id_pair, b, 8));
KEEPS(SIZE(lists, 32) && AT(lists, offsets, 8) && AT(lists, indices, 16) && AT(lists, shifts, 24));
KEEPS(SIZE(pair, 8) && AT(pair, j, 4));
KEEPS(SIZE(shape, 88) && AT(shape, centre, 8) && AT(shape, radius, 32) && AT(shape, min, 40));
KEEPS(AT(shape, max, 64));

// These may gain fields at the end.
KEEPS(AT(bodies, count, 8) && AT(bodies, kind, 16) && AT(bodies, precision, 20) && AT(bodies, centres, 24));
KEEPS(AT(bodies, radii, 40) && AT(bodies, min, 56) && AT(bodies, max, 72) && AT(bodies, filters, 88));
KEEPS(AT(neighbour_options, cutoff, 8) && AT(neighbour_options, dim, 16));
KEEPS(AT(neighbour_options, boundaries, 20) && AT(neighbour_options, edges, 32));
KEEPS(AT(neighbour_options, skin, 104) && AT(neighbour_options, max_pairs, 112));
KEEPS(AT(neighbour_options, half, 120));
KEEPS(AT(progress, steps, 0) && AT(progress, steps_left, 8) && AT(progress, time, 16));
KEEPS(AT(run_options, keys, 8) && AT(run_options, steps, 16) && AT(run_options, time, 24));
KEEPS(AT(run_options, backend, 32) && AT(run_options, progress, 40) && AT(run_options, context, 48));
#endif
