#!/usr/bin/env bash
# Lets 10,000 cohesive grains settle on a floor in cellide and in LIGGGHTS, and prints their mean height and
# their time on one thread. It exits with status 1 if the heights differ by more than 3%. It needs `liggghts`
# and `jq`. CELLIDE is the program to run.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1

here=$(realpath "$(dirname "$0")")
cellide=$(realpath "${CELLIDE:-$here/../../target/release/cellide}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/powder.{in,toml} "$work"
cd "$work"
steps=10000

awk 'BEGIN {
         print "x,y,z,r"
         for (n = 0; n < 10000; n++)
             printf "%.7f,%.7f,%.7f,0.001\n", 0.0024 * (n % 25 + 0.5) + 0.00019 * sin(n * n),
                 0.0024 * (int(n / 25) % 25 + 0.5) + 0.00019 * sin(1.7 * n * n), 0.0021 * (int(n / 625) + 0.5)
     }' >start.csv
{
    printf 'A start\n\n10000 atoms\n1 atom types\n0 0.06 xlo xhi\n0 0.06 ylo yhi\n0 0.06 zlo zhi\n\nAtoms\n\n'
    awk -F, 'NR > 1 { print NR - 1, 1, 2 * $4, 2500, $1, $2, $3 }' start.csv
} >start.data

liggghts -in powder.in -log none -var steps $steps >log || { tail log >&2 && exit 1; }
theirs=$(awk '/^Loop time/ { print $4 }' log)
ours=$("$cellide" run powder.toml --steps $steps --backend cpu --threads 1 -o ours.csv --json | jq .seconds)

paste -d ' ' <(tail -n 10000 ours.csv | cut -d, -f3) <(tail -n 10000 theirs.dump) |
    awk -v ours="$ours" -v theirs="$theirs" '
        { our_sum += $1; their_sum += $2 }
        END {
            print "| program | mean height, mm | seconds |\n|---|---:|---:|"
            printf "| LIGGGHTS | %.2f | %.2f |\n| cellide | %.2f | %.2f |\n", 1e3 * their_sum / NR, theirs, 1e3 * our_sum / NR, ours
            exit (our_sum / their_sum - 1)^2 > 0.03^2
        }'
