#!/usr/bin/env bash
# Measures the `bed` preset under mpirun, and prints Markdown tables. It needs `jq` and GNU time.
#
#   scaling.sh speed [ROUNDS]   one rank, two ranks, and LAMMPS on two; the best of three rounds unless told
#   scaling.sh memory           the peak of one process, and of each of four ranks
#   scaling.sh traffic          what the busiest rank sends, on 2 to 32 ranks
#
# CELLIDE is a build with `--features mpi`, and LMP is LAMMPS.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1

here=$(dirname "$0")
bed=("${CELLIDE:-$here/../../target/release/cellide}" run bed --backend cpu --threads 1 --json)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

speed() {
    local steps=2500
    "${bed[@]}" --bodies 2e5 --steps 0 --output "$work/start.data" >/dev/null
    echo '| one rank | two ranks | LAMMPS on two | speed-up | over LAMMPS |'
    echo '|---:|---:|---:|---:|---:|'
    for _ in $(seq "${1:-3}"); do
        for count in 1 2; do
            mpirun -n $count "${bed[@]}" --input "$work/start.data" --steps $steps | jq -r '"\(.ranks) \(.seconds)"'
        done
        mpirun -n 2 "${LMP:-lmp}" -in "$here/../lammps/bed.in" -log none -var start "$work/start.data" \
            -var warmup 0 -var steps $steps | awk '/^Loop time/ && ++runs == 2 { print 0, $4 }'
    done | awk '
        !($1 in best) || $2 < best[$1] { best[$1] = $2 }
        END {
            printf "| %.1f s | %.1f s | %.1f s | %.2f | %.2f |\n",
                best[1], best[2], best[0], best[1] / best[2], best[0] / best[2]
        }'
}

memory() {
    echo '| ranks | highest peak |'
    echo '|---:|---:|'
    for count in 1 4; do
        mpirun --oversubscribe -n $count time -a -o "$work/$count" -f %M "${bed[@]}" --bodies 4e6 --steps 10 \
            --checkpoint "$work/$count.ckpt" --output "$work/end.gsd" >/dev/null
        sort -n "$work/$count" | awk -v count=$count 'END { printf "| %d | %.0f MB |\n", count, $1 * 1.024e-3 }'
    done
}

traffic() {
    echo '| ranks | ghosts | messages a step | kB a step | steps a partition | imbalance |'
    echo '|---:|---:|---:|---:|---:|---:|'
    for count in 2 4 8 16 32; do
        mpirun --oversubscribe -n $count "${bed[@]}" --bodies 2e5 --steps 2500 | jq -r '
            .ranks as $ranks | .steps as $steps | .communication
            | [$ranks, .ghosts, (.messages / $steps * 10 | round / 10), (.bytes / $steps / 1000 | round),
               ($steps / .partitions | round), (.imbalance * 1000 | round / 1000)]
            | "| \(map(tostring) | join(" | ")) |"'
    done
}

case ${1:-} in
speed | memory | traffic) "$@" ;;
*)
    echo "usage: scaling.sh speed [ROUNDS] | memory | traffic" >&2
    exit 2
    ;;
esac
