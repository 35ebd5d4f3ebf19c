# What one writes without benchforge: `git bisect run` around hyperfine, again from each culprit on
# while the last commit is still slower. It prints the culprits. The arguments are the good commit,
# the build command, and hyperfine's flags.
good=$1
export BUILD=$2 FLAGS=$3
export MEASURE='
  sh -c "$BUILD" >/dev/null 2>&1 || exit 125
  hyperfine -N --warmup 1 $FLAGS --export-csv times.csv ./kernel >/dev/null 2>&1
  tail -n 1 times.csv | cut -d , -f 4'

median_at() { git checkout -q "$1" && sh -c "$MEASURE"; }
exceeds() { awk "BEGIN { exit !($1 > $2) }"; }

last=$(median_at main)
while first=$(median_at "$good") && exceeds "$last" "$first * 1.05"; do
  git bisect start main "$good" >/dev/null
  # Halfway to the smallest slowdown that is planted.
  LIMIT="$first * 1.035" git bisect run sh -c '
    median=$(sh -c "$MEASURE") || exit 125
    awk "BEGIN { exit ($median > $LIMIT) }"' >/dev/null 2>&1 || break
  good=$(git rev-parse refs/bisect/bad)
  git bisect reset >/dev/null 2>&1
  echo "$good"
  [ "$good" != "$(git rev-parse main)" ] || break
done
exit 0
