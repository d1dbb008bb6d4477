#!/bin/busybox sh
# shellcheck shell=dash
# The first and only program of the guest. The kernel passes "version" from its command line.
version=${version:?}

/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tmpfs -o mode=1777 tmp /tmp
groups=/sys/fs/cgroup
if [ "$version" = 2 ]; then
    mount -t cgroup2 cgroup $groups
    limit_file=memory.max
else
    mount -t cgroup -o memory cgroup $groups
    limit_file=memory.limit_in_bytes
fi
mebibyte=1048576
failures=0
echo "Linux $(uname -r), cgroup version $version"

# check WHAT COMMAND...
check() {
    local what=$1
    shift
    if "$@"; then
        echo "  ok: $what"
    else
        echo "  FAILED: $what"
        failures=$((failures + 1))
    fi
}

# field KEY ARGUMENTS...: a top-level field of the collector's JSON.
field() {
    local key=$1
    shift
    fragscope-cli "$@" --json | sed -n "s/^  \"$key\": \"\{0,1\}\([^\",]*\).*/\1/p"
}

# says TEXT ARGUMENTS...
says() {
    local text=$1
    shift
    fragscope-cli "$@" 2>&1 | tr -s '\n ' '  ' >/tmp/said
    grep -qF -- "$text" /tmp/said || { cat /tmp/said && echo && false; }
}

# make_group PATH [MEBIBYTES]
make_group() {
    [ "$version" = 1 ] || echo +memory >"$groups/$(dirname "$1")/cgroup.subtree_control"
    mkdir "$groups/$1"
    [ -z "${2:-}" ] || echo $(($2 * mebibyte)) >"$groups/$1/$limit_file"
}

# start GROUP COMMAND...: a target in that group, which then obeys "tell". It sets "pid".
start() {
    local group=$1
    shift
    rm -f /tmp/in /tmp/out
    mkfifo /tmp/in /tmp/out
    sh -c 'echo $$ >"$0/cgroup.procs" && exec memory-shapes-static "$@"' "$groups/$group" "$@" 0<>/tmp/in >/tmp/out &
    pid=$!
    exec 3>/tmp/in 4</tmp/out
    read -r _ <&4
}

# Fails if the target dies.
tell() {
    echo "$1" >&3
    read -r _ <&4
}

is_killed_by() {
    ! tell "$1" && { wait "$pid" 2>/dev/null; [ $? = 137 ]; }
}

# The target must live through a little less than "fit" allows, and be killed by a little more.
check_the_kill() {
    local slack=$1 room
    check "fit blames the memory limit" [ "$(field limit fit "$pid" 600M)" = memory-limit ]
    room=$(($(field largest_bytes fit "$pid" 1M) / mebibyte))
    echo "  fit allows $room MiB more"
    check "it lives through $((room - slack)) MiB" tell "touch $((room - slack))"
    check "explain warns" says memory-limit explain "$pid"
    check "it is killed within $((2 * slack + 1)) MiB more" is_killed_by "touch $((2 * slack + 1))"
}

# The shell's next open of a pipe would be interrupted by the signal of a child that it has not waited for.
end() {
    kill "$1"
    wait "$1" 2>/dev/null
}

echo "The limit of an ancestor, shared with a neighbour:"
container=4f$(printf 'a%.0s' $(seq 62))
make_group pod 128
make_group "pod/docker-$container.scope" 512
make_group pod/side
start pod/side "touch 30"
neighbour=$pid
start "pod/docker-$container.scope" "touch 20" "memfds 10"
check "the tightest limit is found" [ "$(field memory_limit summary "$pid")" = $((128 * mebibyte)) ]
check "a container's id finds its process" [ "$(field pid summary 4faaaaaaaaaa)" = "$pid" ]
check "a group with room has no finding" [ "$(fragscope-cli explain "$pid" | grep -c memory-limit)" = 0 ]
tell "touch 50"
check "the neighbour is named" says "($neighbour) has 3" explain "$pid"
tell "drop 50"
check_the_kill 2
if [ "$version" = 2 ]; then
    check "the kill is counted" says "killed a process once" explain "$neighbour"
fi
end "$neighbour"

echo "Lazily freed pages are room:"
make_group lazy 128
start lazy "touch 110" "lazy 100"
check "explain says that they are no leak" says lazy-free explain "$pid"
check "explain does not warn" [ "$(fragscope-cli explain "$pid" | grep -c memory-limit)" = 0 ]
check_the_kill 2

echo "Growth is timed against the limit:"
make_group growing 256
start growing
fragscope-cli record "$pid" --every 300ms --above-resident 20% -o /tmp/growing.fragscope >/tmp/recorded 2>&1 &
recorder=$!
for _ in $(seq 30); do
    tell "malloc 2 1" && sleep 0.3
done
# On a slow machine the recorder stretches its interval, and may not have seen the last steps yet.
for _ in $(seq 100); do
    grep -q "full capture" /tmp/recorded || sleep 0.3
done
kill -INT $recorder
wait $recorder
check "a share of the limit is a trigger" [ $? = 1 ]
check "the time left is given" says "the memory limit of 256 MiB will be reached" explain /tmp/growing.fragscope
end "$pid"

if [ "$version" = 2 ]; then
    echo "Throttling:"
    make_group slow
    echo $((32 * mebibyte)) >$groups/slow/memory.high
    start slow "touch 32"
    check "it is a finding" says "throttled the group" explain "$pid"
    end "$pid"

    echo "Yama:"
    echo 1 >/proc/sys/kernel/yama/ptrace_scope
    mkdir /etc && echo 'user:x:1000:1000::/:/bin/sh' >/etc/passwd
    # shellcheck disable=SC2016 # the inner shell expands these
    su user -c 'sleep 60 & sleep 1; fragscope-cli summary $! >/tmp/map; fragscope-cli heap $! 2>/tmp/heap; kill $!'
    check "the map is still read" grep -q "in RAM" /tmp/map
    check "the refusal names its cause" grep -q "ptrace_scope = 1" /tmp/heap
    # shellcheck disable=SC2016 # the inner shell expands these
    su user -c 'sleep 60 & fragscope-cli record $! --detail heap --every 200ms --for 2s -o /tmp/denied >/dev/null 2>&1; kill $!'
    sleep 1
    check "only the two tries at a heap are logged" [ "$(dmesg | grep -c 'ptrace attach')" = 2 ]

    echo "Tasks:"
    echo +pids >$groups/cgroup.subtree_control
    make_group few
    echo 3 >$groups/few/pids.max
    start few fork fork
    check "the cgroup's limit is a finding" says "3 of the 3 tasks that pids.max allows" explain "$pid"
    end "$pid"
fi

echo "Swap:"
for module in zsmalloc lzo-rle zram; do
    [ ! -e /modules/$module.ko ] || insmod /modules/$module.ko
done
echo 128M >/sys/block/zram0/disksize
mkswap /dev/zram0 >/dev/null && swapon /dev/zram0
make_group swapping 128
if [ "$version" = 2 ]; then
    echo $((64 * mebibyte)) >$groups/swapping/memory.swap.max
else
    echo $((192 * mebibyte)) >$groups/swapping/memory.memsw.limit_in_bytes
fi
start swapping "touch 40" "page-out 30"
swapped=$(($(sed -n 's/^Swap: *\([0-9]*\) kB/\1/p' "/proc/$pid/smaps_rollup") * 1024))
check "some was swapped out" [ $swapped -gt $((20 * mebibyte)) ]
check "the swapped size is the kernel's" [ "$(field swapped_bytes summary "$pid")" = $swapped ]
check_the_kill 4

[ $failures = 0 ] && echo "All checks passed."
poweroff -f
