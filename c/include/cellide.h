// cellide finds the touching pairs among many bodies, and simulates particles.
//
// - A call returns a status. After a failure, cellide_last_error() gives the cause.
// - A pointer must not be NULL, unless its comment says what NULL means.
// - Inputs are yours, and are only read during the call. Results belong to the handle that gave them.
// - Set a struct to zero before you fill it in. If it has `struct_size`, set that to its sizeof.
// - One thread at a time may use a handle, but calls that take it as `const` may run together.
// - A callback must return: it must not throw or longjmp. Its `context` is passed on untouched.
//
// The manual is c/README.md. cbindgen generates this file from c/src, so make changes there.

#ifndef CELLIDE_H
#define CELLIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. Later releases may add values, so treat all but the first as failures.
enum cellide_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The call did its work.
  CELLIDE_STATUS_OK = 0,
  // A pointer, a stride, a size or a setting is not valid.
  CELLIDE_STATUS_INVALID_ARGUMENT = 1,
  // A body is not finite, has a negative radius, is inverted, or is past a limit.
  CELLIDE_STATUS_INVALID_BODY = 2,
  // The body was removed, or belongs to another broad phase.
  CELLIDE_STATUS_STALE_HANDLE = 3,
  // There are more pairs than `max_pairs`.
  CELLIDE_STATUS_TOO_MANY_PAIRS = 4,
  // The work needs more memory than the process can get.
  CELLIDE_STATUS_OUT_OF_MEMORY = 5,
  // A file is malformed, or cannot be read or written.
  CELLIDE_STATUS_FILE = 6,
  // There is no GPU adapter, or it failed.
  CELLIDE_STATUS_GPU = 7,
  // A simulation became unstable.
  CELLIDE_STATUS_UNSTABLE = 8,
  // The progress callback stopped the run.
  CELLIDE_STATUS_INTERRUPTED = 9,
  // Another call is using the handle, on another thread or around this callback.
  CELLIDE_STATUS_BUSY = 10,
  // cellide has a bug. Destroy the handle that the call was given.
  CELLIDE_STATUS_INTERNAL = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cellide_status cellide_status;
#else
typedef int32_t cellide_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a search or a simulation runs.
typedef enum {
  // On the CPU at first, and on a hardware GPU once that has proved faster.
  CELLIDE_BACKEND_AUTO = 0,
  // On the CPU's threads.
  CELLIDE_BACKEND_CPU = 1,
  // On a GPU adapter, even a software one. It is an error if there is none.
  CELLIDE_BACKEND_GPU = 2,
} cellide_backend;

// What happens at the ends of an axis.
typedef enum {
  // The axis goes on for ever.
  CELLIDE_BOUNDARY_OPEN = 0,
  // Space repeats along the axis.
  CELLIDE_BOUNDARY_PERIODIC = 1,
} cellide_boundary;

// What a cast does with a body that it has met.
typedef enum {
  // Passes through the body.
  CELLIDE_CAST_ACTION_SKIP = 0,
  // Takes the hit, and looks on for a nearer one.
  CELLIDE_CAST_ACTION_CLIP = 1,
  // Takes the hit, and looks no further. It suits a line of sight.
  CELLIDE_CAST_ACTION_STOP = 2,
} cellide_cast_action;

// The shape of a body. There is no default: zero is an error.
typedef enum {
  // A centre alone.
  CELLIDE_KIND_POINT = 1,
  // A centre and a radius. In 2D it is a disk.
  CELLIDE_KIND_SPHERE = 2,
  // The lowest and highest corners of an axis-aligned box.
  CELLIDE_KIND_BOX = 3,
} cellide_kind;

// The type of the numbers in an array of bodies. There is no default: zero is an error.
typedef enum {
  // `float`.
  CELLIDE_PRECISION_F32 = 1,
  // `double`.
  CELLIDE_PRECISION_F64 = 2,
} cellide_precision;

// Keeps a scene's touching pairs from frame to frame, at a cost only for the bodies that changed. A call
// that fails changes nothing. Wherever it takes a `filter`, NULL is in all groups and pairs with all.
typedef struct cellide_broad_phase cellide_broad_phase;

// Finds every touching pair. Keep one between frames, since it reuses its buffers. Its results are
// valid until its next search, or until it is destroyed.
typedef struct cellide_finder cellide_finder;

// Lists the neighbours of points, with an entry for every periodic image, as ASE does. Keep one
// between frames. Its lists are valid until its next search, or until it is destroyed.
typedef struct cellide_neighbour_finder cellide_neighbour_finder;

// Receives a warning, which is valid until it returns. It may be called on any thread, and on several
// at once.
typedef void (*cellide_warning_callback)(void *context, const char *message);

// A space in 2D or 3D. With only `dim` set, it is open on every axis.
typedef struct {
  // 2 or 3. In 2D, all that concerns z is ignored.
  uint32_t dim;
  // A `cellide_boundary` for each axis.
  uint32_t boundaries[3];
  // The lowest corner of the box. Bodies may lie outside the box.
  double min[3];
  // The highest corner, before any tilt.
  double max[3];
  // The tilts xy, xz and yz, as in LAMMPS. The box's edges are (lx, 0, 0), (xy, ly, 0) and
  // (xz, yz, lz).
  double tilt[3];
} cellide_domain;

// One field of every body, in your own memory. Body n's starts at `(char *)data + n * stride`.
typedef struct {
  // The first body's field. It must be aligned for the field's numbers.
  const void *data;
  // The bytes from one body to the next. It must be at least the size of the field, so never
  // zero, and must keep the numbers aligned.
  size_t stride;
} cellide_array;

// A set of bodies of one kind, in your own arrays. A position is 2 or 3 adjacent numbers, as the
// search's `dim` says. Leave the arrays that the kind does not have as zero.
typedef struct {
  // `sizeof(cellide_bodies)`.
  size_t struct_size;
  // The number of bodies. If it is zero, the arrays may be NULL.
  size_t count;
  // A `cellide_kind`.
  uint32_t kind;
  // A `cellide_precision`, for positions and radii.
  uint32_t precision;
  // For points and spheres, a position each.
  cellide_array centres;
  // For spheres, a number each.
  cellide_array radii;
  // For boxes, the lowest corner.
  cellide_array min;
  // For boxes, the highest corner.
  cellide_array max;
  // A `cellide_filter` each. If `data` is NULL, every body is in all groups and pairs with all.
  cellide_array filters;
} cellide_bodies;

// Two touching bodies, by their indices in your arrays.
typedef struct {
  uint32_t i;
  uint32_t j;
} cellide_pair;

// A list for each body, as in a compressed sparse row matrix. Body i's neighbours are `indices[k]`,
// for k from `offsets[i]` up to but not including `offsets[i + 1]`, in increasing order.
typedef struct {
  // The number of bodies.
  size_t count;
  // `count + 1` offsets.
  const size_t *offsets;
  // `offsets[count]` indices, or NULL if there are none.
  const uint32_t *indices;
  // Three integers S for each index j. The vector from i to that image of j is
  // (x[j] - x[i]) + S[0] * edges[0] + S[1] * edges[1] + S[2] * edges[2]. It is NULL unless a neighbour
  // finder found some neighbours in a cell with a periodic edge.
  const int32_t *shifts;
} cellide_lists;

// The settings of a search for neighbours. Only `struct_size`, `cutoff` and `dim` must be set.
typedef struct {
  // `sizeof(cellide_neighbour_options)`.
  size_t struct_size;
  // Points are neighbours if their distance is below this.
  double cutoff;
  // 2 or 3. In 2D, all that concerns z is ignored.
  uint32_t dim;
  // A `cellide_boundary` for each edge.
  uint32_t boundaries[3];
  // The cell's edges as rows, in any orientation. An open edge is ignored.
  double edges[3][3];
  // Above zero, the finder keeps a Verlet list with this skin from one search to the next. It changes
  // the speed, and never the lists.
  double skin;
  // The search fails if the lists have more entries than this. Zero means 250,000,000.
  size_t max_pairs;
  // Unless it is zero, each pair is listed once: under its lower index, or for a point's own image,
  // with the shift whose first non-zero number is positive.
  uint64_t half;
} cellide_neighbour_options;

// One body, or the probe of a query. The fields that its kind does not have are ignored, and so is
// z in 2D. A `float` converts to a `double` exactly, so it gives the same pairs as in a finder.
typedef struct {
  // A `cellide_kind`.
  uint32_t kind;
  // For a point or a sphere.
  double centre[3];
  // For a sphere.
  double radius;
  // For a box, the lowest corner.
  double min[3];
  // For a box, the highest corner.
  double max[3];
} cellide_shape;

// Collision groups. Two bodies pair only if each one's `groups` shares a bit with the other's `mask`.
typedef struct {
  uint32_t groups;
  uint32_t mask;
} cellide_filter;

// Names a body in one broad phase, until the body is removed. It is never zero.
typedef uint64_t cellide_body_handle;

// Two touching bodies, by their ids, the lower first.
typedef struct {
  uint64_t a;
  uint64_t b;
} cellide_id_pair;

// What an update changed. The arrays are sorted, and are NULL if empty. They are valid until the broad
// phase is updated again or destroyed, so you may edit bodies as you go through them.
typedef struct {
  // The pairs that touch now, and did not at the update before.
  const cellide_id_pair *began;
  size_t began_count;
  // The pairs that no longer touch. Handle these first: if a new body took the id and the place of a
  // removed one, a pair is in both arrays.
  const cellide_id_pair *ended;
  size_t ended_count;
} cellide_events;

// Receives a pair. Return true to go on, or false to stop.
typedef bool (*cellide_pair_visitor)(void *context, const cellide_id_pair *pair);

// Receives a body's id. Return true to go on, or false to stop.
typedef bool (*cellide_id_visitor)(void *context, uint64_t id);

// A shape that moves in a straight line without turning. With a point it is a ray.
typedef struct {
  // The shape at the start.
  cellide_shape shape;
  // It may have any length but zero. Distances are not scaled by it.
  double direction[3];
  // How far the shape goes. It may be INFINITY, unless an axis is periodic.
  double max_distance;
} cellide_cast;

// A body that a cast meets. In a periodic domain, each image of a body is a hit of its own.
typedef struct {
  // The body's handle, or zero if nothing was hit.
  cellide_body_handle body;
  // The body's id.
  uint64_t id;
  // How far the cast went. It is zero if the cast starts inside the body.
  double distance;
  // Add this to the body's position to get the periodic image that was hit.
  double shift[3];
} cellide_hit;

// Returns a `cellide_cast_action` for a hit. `*distance` starts as the hit's. If your real shape lies
// inside the stored one, set it to the distance to that.
typedef uint32_t (*cellide_cast_test)(void *context, const cellide_hit *hit, double *distance);

// Receives a hit. Return true to go on, or false to stop.
typedef bool (*cellide_hit_visitor)(void *context, const cellide_hit *hit);

// Where a run stands. Later releases may add fields at the end.
typedef struct {
  // The steps taken so far. This and `time` start again from zero after a warm-up.
  uint64_t steps;
  // An estimate of the steps that are left.
  uint64_t steps_left;
  // The simulated time.
  double time;
} cellide_progress;

// Is called on the calling thread, at the start of a run and then several times a second or after every
// step, so keep it cheap. Return true to go on, or false to write the checkpoint and stop.
typedef bool (*cellide_progress_callback)(void *context, const cellide_progress *progress);

// The settings of a run. Only `struct_size` must be set.
typedef struct {
  // `sizeof(cellide_run_options)`.
  size_t struct_size;
  // NULL, or TOML that overrides the scene's keys, such as "solver.dt = 0.01". With a checkpoint it
  // makes a branch, which writes only the outputs that these keys name.
  const char *keys;
  // Unless it is zero, the run ends after this many further steps.
  uint64_t steps;
  // Unless it is zero, the run ends after this much further time. Give this or `steps`, not both.
  double time;
  // A `cellide_backend`.
  uint32_t backend;
  // NULL, or a function that follows the run and may stop it.
  cellide_progress_callback progress;
  // Is passed to `progress`.
  void *context;
} cellide_run_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded, such as "0.1.0". The string is never freed.
const char *cellide_version(void);

// The message of this thread's last failed call, in UTF-8, or "" if none has failed. It is valid
// until another call fails on this thread, or the thread ends.
const char *cellide_last_error(void);

// Sends the whole process's warnings, such as a scene key that has no effect, to `callback`. With NULL
// they go to stderr, as they do at first. A call that is already running may still use the old callback.
void cellide_set_warning_callback(cellide_warning_callback callback,
                                  void *context);

// Makes a finder for open 3D space, with no margin. `backend` is a `cellide_backend`.
cellide_status cellide_finder_create(uint32_t backend, cellide_finder **finder);

// Frees a finder and its results. With NULL it does nothing.
cellide_status cellide_finder_destroy(cellide_finder *finder);

// Chooses 2D or 3D, the periodic axes and the tilt. Bodies pair once if any of their images touch.
cellide_status cellide_finder_set_domain(cellide_finder *finder, const cellide_domain *domain);

// Makes bodies pair if the gap between them is at most `margin`.
cellide_status cellide_finder_set_margin(cellide_finder *finder, double margin);

// Makes a search fail if it has more pairs than this. The default is 250,000,000.
cellide_status cellide_finder_set_max_pairs(cellide_finder *finder, size_t max_pairs);

// Whether pairs come in order of `i` and then `j`, which is the default. Unsorted pairs are quicker,
// and their order may change from run to run.
cellide_status cellide_finder_set_sorted(cellide_finder *finder,
                                         bool sorted);

// Finds the pairs within one set, each once, with `i < j`. If there are none, `*pairs` is NULL.
cellide_status cellide_finder_find(cellide_finder *finder,
                                   const cellide_bodies *bodies,
                                   const cellide_pair **pairs,
                                   size_t *count);

// Finds the pairs with `i` from `first` and `j` from `second`. The sets may differ in kind and in
// precision.
cellide_status cellide_finder_find_between(cellide_finder *finder,
                                           const cellide_bodies *first,
                                           const cellide_bodies *second,
                                           const cellide_pair **pairs,
                                           size_t *count);

// Finds the pairs within one set, as a list for each body. A pair is in both its bodies' lists.
cellide_status cellide_finder_find_lists(cellide_finder *finder,
                                         const cellide_bodies *bodies,
                                         cellide_lists *lists);

// Makes a neighbour finder. `backend` is a `cellide_backend`, and here its automatic choice is the CPU.
cellide_status cellide_neighbour_finder_create(uint32_t backend,
                                               cellide_neighbour_finder **finder);

// Frees a neighbour finder and its lists. With NULL it does nothing.
cellide_status cellide_neighbour_finder_destroy(cellide_neighbour_finder *finder);

// Lists each point's neighbours, in order of index and then shift. The `points` must be of the kind
// `CELLIDE_KIND_POINT`, with no filters. They may lie outside the cell.
cellide_status cellide_neighbour_finder_find(cellide_neighbour_finder *finder,
                                             const cellide_bodies *points,
                                             const cellide_neighbour_options *options,
                                             cellide_lists *lists);

// Makes an empty broad phase. `backend` is a `cellide_backend`, for the updates in which so many bodies
// have moved far that the whole scene is searched.
cellide_status cellide_broad_phase_create(uint32_t backend,
                                          const cellide_domain *domain,
                                          cellide_broad_phase **phase);

// Frees a broad phase, its bodies and its events. With NULL it does nothing.
cellide_status cellide_broad_phase_destroy(cellide_broad_phase *phase);

// Adds a body. Events and queries call it `id`, which no other body may have. Edits take `*body`.
cellide_status cellide_broad_phase_insert(cellide_broad_phase *phase,
                                          const cellide_shape *shape,
                                          const cellide_filter *filter,
                                          uint64_t id,
                                          cellide_body_handle *body);

// Gives a body a new place, size or kind.
cellide_status cellide_broad_phase_move(cellide_broad_phase *phase,
                                        cellide_body_handle body,
                                        const cellide_shape *shape);

// Takes a body out. The next update ends its pairs.
cellide_status cellide_broad_phase_remove(cellide_broad_phase *phase, cellide_body_handle body);

// Changes a body's collision groups.
cellide_status cellide_broad_phase_set_filter(cellide_broad_phase *phase,
                                              cellide_body_handle body,
                                              const cellide_filter *filter);

// Marks a body as scenery, or unmarks it. Two static bodies never pair. A sleeping body needs no mark.
cellide_status cellide_broad_phase_set_static(cellide_broad_phase *phase,
                                              cellide_body_handle body,
                                              bool is_static);

// Brings the pairs up to date with the edits, and gives those that began and ended.
cellide_status cellide_broad_phase_update(cellide_broad_phase *phase, cellide_events *events);

// Visits all the pairs that touched at the last update. The same edits give the same order.
cellide_status cellide_broad_phase_touching(const cellide_broad_phase *phase,
                                            cellide_pair_visitor visit,
                                            void *context);

// Visits each body that touches `shape` once, in no fixed order. Queries and casts see an edit at once,
// and see the bodies that a body with their `filter` could pair with.
cellide_status cellide_broad_phase_query(const cellide_broad_phase *phase,
                                         const cellide_shape *shape,
                                         const cellide_filter *filter,
                                         cellide_id_visitor visit,
                                         void *context);

// Finds the first hit that `test` takes, or with a NULL `test` the first of all. `test` is shown the
// bodies roughly from near to far. If nothing is hit, the call succeeds and `hit->body` is zero.
cellide_status cellide_broad_phase_cast(const cellide_broad_phase *phase,
                                        const cellide_cast *cast,
                                        const cellide_filter *filter,
                                        cellide_cast_test test,
                                        void *context,
                                        cellide_hit *hit);

// Visits every hit along a cast, from near to far.
cellide_status cellide_broad_phase_cast_all(const cellide_broad_phase *phase,
                                            const cellide_cast *cast,
                                            const cellide_filter *filter,
                                            cellide_hit_visitor visit,
                                            void *context);

// Runs a job to its end, and writes the files that its `[output]` table names. `path` is in UTF-8. It is
// a scene file if it ends in ".toml", and otherwise a checkpoint to resume. `*summary` receives the JSON
// of `cellide run --json`, which is yours to free with `cellide_string_free`.
cellide_status cellide_run(const char *path,
                           const cellide_run_options *options,
                           char **summary);

// Frees a summary, whose length must be unchanged. With NULL it does nothing.
void cellide_string_free(char *string);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CELLIDE_H */
