#!/usr/bin/env bash
# Runs the `bed` preset in cellide and in LAMMPS from the same starts, and prints Markdown tables.
# It exits with status 1 if the physics disagrees. It needs `lmp` and `jq`.
#
#   compare.sh physics [BACKEND...]   mean height and kinetic energy; cpu unless told
#   compare.sh speed [ROUNDS]         grain-steps a second, the best of three rounds unless told
#
# CELLIDE is the program to run, and LMP is LAMMPS.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1

here=$(dirname "$0")
cellide=${CELLIDE:-$here/../../target/release/cellide}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
grains=30000

# START WARMUP STEPS. Leaves its log in $work/log.
lammps() {
    "${LMP:-lmp}" -in "$here/bed.in" -log none -var start "$1" -var warmup "$2" -var steps "$3" \
        >"$work/log" || { tail "$work/log" >&2 && return 1; }
}

physics() {
    local height energy status=0
    lammps "$work/falling.data" 0 2500
    read -r _ height energy < <(grep '^RESULT' "$work/log")
    printf '| program | mean height | off by | kinetic energy | off by |\n|---|---:|---:|---:|---:|\n'
    printf '| LAMMPS | %.4f | | %.1f | |\n' "$height" "$energy"
    for backend in "${@:-cpu}"; do
        "$cellide" run bed --input "$work/falling.data" --steps 2500 --backend "$backend" \
            --output "$work/end.csv" >/dev/null
        awk -F, -v name="$backend" -v height="$height" -v energy="$energy" '
            NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
            { z += $at["z"]; k += $at["mass"] * ($at["vx"]^2 + $at["vy"]^2 + $at["vz"]^2) / 2 }
            END {
                z /= NR - 1; dz = 100 * (z / height - 1); dk = 100 * (k / energy - 1)
                printf "| cellide, %s | %.4f | %+.3f%% | %.1f | %+.2f%% |\n", name, z, dz, k, dk
                exit !(dz^2 <= 0.5^2 && dk^2 <= 5^2)
            }' "$work/end.csv" || status=1
    done
    return $status
}

# NAME WARMUP STEPS ROUNDS. The contenders take turns, so that a busy spell slows them all.
race() {
    for _ in $(seq "$4"); do
        lammps "$work/$1.data" "$2" "$3"
        awk '/^Loop time/ && ++runs == 2 { print 0, $4 }' "$work/log"
        for threads in 1 2; do
            "$cellide" run bed --input "$work/$1.data" --warmup "${2}e-3" --steps "$3" \
                --backend cpu --threads $threads --json | jq -r "\"$threads \(.seconds)\""
        done
    done | awk -v name="$1" -v work=$((grains * $3)) '
        { rate = work / $2 / 1e6; if (rate > best[$1]) best[$1] = rate }
        END {
            printf "| %s | %.1f | %.1f | %.1f | %.2f | %.2f |\n",
                name, best[0], best[1], best[2], best[1] / best[0], best[2] / best[1]
        }'
}

speed() {
    "$cellide" run bed --input "$work/falling.data" --steps 15000 --backend cpu \
        --output "$work/settled.data" >/dev/null
    echo '| bed | LAMMPS | one thread | two threads | one / LAMMPS | two / one |'
    echo '|---|---:|---:|---:|---:|---:|'
    race falling 0 2500 "${1:-3}"
    # A data file holds no friction history, so the springs first wind up again.
    race settled 100 500 "${1:-3}"
}

case ${1:-} in
physics | speed)
    "$cellide" run bed --bodies $grains --steps 0 --backend cpu --output "$work/falling.data" >/dev/null
    "$@"
    ;;
*)
    echo "usage: compare.sh physics [BACKEND...] | speed [ROUNDS]" >&2
    exit 2
    ;;
esac
