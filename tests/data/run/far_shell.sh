#!/bin/sh
# Stands in for `ssh box`: it joins its arguments, and has a folder and an environment of its own.
far=$(cd "$(dirname "$0")" && pwd)/far
[ -e "$far/down" ] && echo "connect to host box: No route to host" >&2 && exit 255
echo "Welcome to box"
mkdir -p "$far/tmp" && cd "$far" || exit
exec env -i PATH="$far/bin:/usr/bin:/bin" TMPDIR="$far/tmp" FAR="$far" LINK=$$ sh -c "exec $*"
