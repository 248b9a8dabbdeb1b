#!/usr/bin/env bash
# Drops 2,000 grains down a curved chute of 1,600 triangles in cellide and in LIGGGHTS, and prints their
# mean displacement and their time on one thread. It exits with status 1 if the displacements differ by
# more than 3%. It needs `liggghts` and `jq`.
#
#   compare.sh [BACKEND]   cpu unless told. CELLIDE is the program to run.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1

here=$(realpath "$(dirname "$0")")
cellide=$(realpath "${CELLIDE:-$here/../../target/release/cellide}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/chute.{in,toml} "$work"
cd "$work"
# By then the first grains are near the end of the chute.
steps=45000

# Half a pipe, which starts steep and flattens out.
awk 'function vertex(i, j,    x, angle) {
         x = 0.02 * i; angle = 3.14159265358979 * j / 20
         print "vertex", x, -0.1 * cos(angle), 0.1 - 0.1 * sin(angle) - x + 0.4 * x * x
     }
     function facet(i, j, k, l, m, n) {
         print "facet normal 0 0 0\nouter loop"; vertex(i, j); vertex(k, l); vertex(m, n); print "endloop\nendfacet"
     }
     BEGIN {
         print "solid chute"
         for (i = 0; i < 40; i++) for (j = 0; j < 20; j++) {
             facet(i, j, i + 1, j, i + 1, j + 1); facet(i, j, i + 1, j + 1, i, j + 1)
         }
         print "endsolid chute"
     }' >chute.stl
awk 'BEGIN {
         print "x,y,z,r"
         for (n = 0; n < 2000; n++) {
             x = 0.02 + 0.0092 * (n % 20) + 0.0005 * sin(n)
             printf "%.7f,%.7f,%.7f,0.004\n", x, 0.0092 * (int(n / 20) % 10 - 4.5) + 0.0005 * sin(1.7 * n),
                 0.0092 * int(n / 200) + 0.04 - 0.0074 * (n % 20)
         }
     }' >start.csv
{
    printf 'A start\n\n2000 atoms\n1 atom types\n-0.1 1 xlo xhi\n-0.2 0.2 ylo yhi\n-0.7 0.2 zlo zhi\n\nAtoms\n\n'
    awk -F, 'NR > 1 { print NR - 1, 1, 2 * $4, 2500, $1, $2, $3 }' start.csv
} >start.data

liggghts -in chute.in -log none -var steps $steps >log || { tail log >&2 && exit 1; }
grep -q '^Loop time.* 2000 atoms' log || { echo 'LIGGGHTS lost grains' >&2 && exit 1; }
theirs=$(awk '/^Loop time/ { print $4 }' log)
ours=$("$cellide" run chute.toml --steps $steps --backend "${1:-cpu}" --threads 1 -o ours.csv --json | jq .seconds)

paste -d ' ' <(tail -n 2000 start.csv | cut -d, -f1-3) <(tail -n 2000 ours.csv | cut -d, -f1-3) <(tail -n 2000 theirs.dump) |
    tr , ' ' | awk -v ours="$ours" -v theirs="$theirs" '
        { our_sum += sqrt(($4 - $1)^2 + ($5 - $2)^2 + ($6 - $3)^2); their_sum += sqrt(($8 - $1)^2 + ($9 - $2)^2 + ($10 - $3)^2) }
        END {
            print "| program | mean displacement, m | seconds |\n|---|---:|---:|"
            printf "| LIGGGHTS | %.4f | %.2f |\n| cellide | %.4f | %.2f |\n", their_sum / NR, theirs, our_sum / NR, ours
            exit (our_sum / their_sum - 1)^2 > 0.03^2
        }'
