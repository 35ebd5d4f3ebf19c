# The far end of a connection. Each line of input is then a command that calls these functions.
# It must run in dash, bash, mksh and BusyBox's ash, with no more tools than toybox has.

say() {
    echo "benchforge: $*"
}

# Signals the job's process group and all that inherited its variable. Fails if none is left.
signal() {
    left=1
    [ -n "$group" ] && kill "-$1" "-$group" && left=0
    for path in $(grep -lF "BENCHFORGE_CONNECTION=$own" /proc/[0-9]*/environ); do
        path=${path#/proc/}
        kill "-$1" "${path%/*}" && left=0
    done
    return $left
} 2>/dev/null

stop() {
    group=
    read -r group <"$own/group"
    signal TERM || return 0
    for _ in 0 1 2 3 4 5 6 7 8 9; do
        sleep 0.2
        signal 0 || return 0
    done
    signal KILL
}

leave() {
    trap '' HUP PIPE TERM
    stop
    cd /
    rm -rf "$own"
}

describe() {
    say fact folder "$own"
    say fact host "$(uname -n)"
    say fact system "$(uname -s -r -m)"
    # Every Android device calls itself localhost.
    say fact device "$(getprop ro.product.model)" "$(getprop ro.serialno)"
    say fact identity "$(cksum </etc/machine-id)"
    say fact cpu "$(grep -E '^(model name|Hardware)' /proc/cpuinfo | tail -n 1)"
    say fact cpus "$(grep -c '^processor' /proc/cpuinfo)"
    for shell in sh bash; do
        if [ -n "$($shell -c 'echo $EPOCHREALTIME')" ]; then
            say fact shell $shell
            return
        fi
    done
    for _ in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do
        now=$(date +%s.%N)
        dates="$dates $now"
    done
    say fact dates $dates
} 2>/dev/null

# SIZE MODE FOLDER FILE. After a failure, the rest of the file must not be read as commands.
receive() {
    [ -d "$3" ] || mkdir -p "$3" || exit
    [ ! -e "$4" ] || rm -f "$4" || exit
    : >"$4" || exit
    if [ "$1" != 0 ]; then
        head -c "$1" >"$4" && [ $(wc -c <"$4") = "$1" ] || exit
    fi
    [ "$2" = plain ] || chmod +x "$4" || exit
}

# SHELL SCRIPT. The job runs in the background, so that the end of our input is noticed.
start() {
    printf %s "$2" >"$own/job" && : >"$own/stdout" && : >"$own/stderr" || exit
    {
        BENCHFORGE_CONNECTION=$own $setsid "$1" "$own/job" 2>/dev/null
        code=$?
        : >"$own/group"
        say ended $code
    } </dev/null &
}

# Sends files, and those in folders.
send() {
    for path; do
        if [ -d "$path" ] && [ ! -h "$path" ]; then
            send "$path"/* "$path"/.[!.]*
        elif [ -f "$path" ]; then
            size=0
            [ -s "$path" ] && size=$(wc -c <"$path")
            say file $size "$path"
            [ $size = 0 ] || head -c $size "$path" || exit
        fi
    done
}

own=$(mktemp -d "${TMPDIR:-/tmp}/benchforge-XXXXXX") && own=$(cd "$own" && pwd -P) || exit
trap leave EXIT
trap exit HUP PIPE TERM
: >"$own/group"
setsid=$(command -v setsid)
