#!/usr/bin/env bash
# Remakes docs/images with real mouse input. "./dev screenshots" runs it on a 1500x900 X server of its own.
set -euo pipefail

bin=$1
images=$(dirname "${BASH_SOURCE[0]}")/images
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null; rm -rf "$work"' EXIT
export XDG_CONFIG_HOME=$work XDG_RUNTIME_DIR=$work

start() {
    "$@" >/dev/null &
    started+=($!)
}

open_window() {
    start "$bin/fragscope" --size 1500x900 "$@"
    xdotool search --sync --onlyvisible --name "pid.*fragscope" windowmove 0 0 windowfocus --sync
    sleep 2
}

point() {
    xdotool mousemove "$1" "$2" sleep 0.5
}

save_and_close() {
    import -window root -strip "$images/$1.png"
    kill "${started[-1]}"
    wait "${started[-1]}" || true
    unset 'started[-1]'
}

# The middle of the longest run of this colour along one line of the map, from column LEFT on: "X Y".
longest_run() {
    local colour=$1 left=$2
    import -window root -crop "$((1000 - left))x680+$left+140" +repage -depth 8 txt:- |
        awk -F'[,: ]+' -v colour="$colour" -v left="$left" '
            { run = index($0, colour) && $1 > 0 ? run + 1 : 0 }
            run > best { best = run; x = $1 - int(run / 2); y = $2 }
            END { print x + left, y + 144 }'
}

# A Python program that has freed most of its blocks, with the pointer on one that is left.
start python3 -c "
import time
blocks = [bytes(2000) + b'x' for _ in range(300000)]
names = [str(i) * 3 for i in range(900000)]
blocks = [block for i, block in enumerate(blocks) if i % 40 == 0 or 215000 < i < 240000]
time.sleep(600)"
sleep 3
open_window --theme light "${started[-1]}"
xdotool key ctrl+3
point 500 400
save_and_close memory

# A JVM, with the pointer on its largest library.
cat >"$work/Idle.java" <<'JAVA'
class Idle {
    public static void main(String[] arguments) throws Exception { Thread.sleep(600_000); }
}
JAVA
start java "$work/Idle.java"
sleep 3
open_window --theme light --view address-space "${started[-1]}"
xdotool key ctrl+5
image_colour='#6747B8'
read -r x y < <(longest_run "$image_colour" 100)
point "$x" "$y"
save_and_close map

# The 32-bit demo before and after its tour, with the pointer on the library that it stranded.
# It runs from a copy, to keep the checkout's path out of the picture.
cp "$bin"/*fragscope-demo*32* "$work"
coproc demo { exec "$work/fragscope-demo32" tour; }
demo_pid=$!
started+=("$demo_pid")
step() {
    echo >&"${demo[1]}"
    read -r <&"${demo[0]}"
}
read -r <&"${demo[0]}"
step
"$bin/fragscope-cli" capture "$demo_pid" --title "at start" -o "$work/a.fragscope"
step
"$bin/fragscope-cli" capture "$demo_pid" -o "$work/split.fragscope"
step && step
"$bin/fragscope-cli" capture "$demo_pid" --title "after loading" -o "$work/b.fragscope"
open_window --theme dark "$work/a.fragscope" "$work/b.fragscope"
image_colour='#7A58D6'
read -r x y < <(longest_run "$image_colour" 560)
point "$x" "$y"
save_and_close compare

# Half way through the tour, the question whether 2 GiB fits.
open_window --theme light "$work/split.fragscope"
xdotool key ctrl+4 type 2G
point 1300 800
save_and_close fit

# A JVM as it starts and a moment later, by residency.
start java "$work/Idle.java"
jvm=${started[-1]}
sleep 0.3
# Paused, since a capture of a process that is remapping has a warning.
kill -STOP "$jvm"
"$bin/fragscope-cli" capture "$jvm" --detail pages --title "starting" -o "$work/a.fragscope"
kill -CONT "$jvm"
sleep 2
"$bin/fragscope-cli" capture "$jvm" --detail pages --title "running" -o "$work/b.fragscope"
open_window --theme light --view address-space "$work/a.fragscope" "$work/b.fragscope"
xdotool key alt+v key r mousemove 1273 147 click 1
point 1300 860
save_and_close pages

# The demo eating memory, with an early moment beside the last.
"$bin/fragscope-cli" record -o "$work/eat.fragscope" --every 100ms --for 8s -- \
    "$work/fragscope-demo32" eat 1000 --every 12ms >/dev/null
open_window --theme light "$work/eat.fragscope"
xdotool mousemove 300 780 click 3 sleep 1 key ctrl+2
point 1300 800
save_and_close timeline

# A traced heap, zoomed in on the block that pins it.
"$bin/fragscope-cli" trace --heap -o "$work/heap.fragscope" --every 100ms -- \
    "$work/fragscope-demo32" heap-pinned --every 500ms --exit >/dev/null 2>&1
open_window --theme light "$work/heap.fragscope"
xdotool mousemove 300 780 click 1 key End sleep 1
xdotool mousemove 1325 165 click 1 sleep 1 mousemove 1150 255 click --repeat 2 --delay 50 1 sleep 1
heap_colour='#D2601A'
read -r x y < <(longest_run "$heap_colour" 100)
point "$x" "$y"
save_and_close trace

# A heap with holes, zoomed in until single blocks show.
start "$work/fragscope-demo32" heap-holes --every 1ms
sleep 1
open_window --theme light --view memory "${started[-1]}"
xdotool key ctrl+3 sleep 1 mousemove 1092 218 click 1 sleep 1 mousemove 500 400 click --repeat 12 --delay 30 4 sleep 1
point 501 400
save_and_close heap

# The demo's data in the inspector. It starts with the addresses of library functions.
data=$(awk '$2 == "rw-p" { sub(/-.*/, "", $1); print $1; exit }' "/proc/${started[-1]}/maps")
open_window --theme light --view memory "${started[-1]}"
xdotool key ctrl+f type "0x$data"
xdotool key Return sleep 1 key ctrl+i sleep 1
point 1300 860
save_and_close inspect

# The report on the demo's tour.
"$bin/fragscope-cli" report "$work/split.fragscope" "$demo_pid" -o "$work/report.html"
chromium --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server \
    --user-data-dir="$work/browser" --hide-scrollbars \
    --virtual-time-budget=5000 --window-size=1200,1300 --screenshot="$images/report.png" "$work/report.html"

# The demo eating memory and a JVM, as a recording on the System page.
start "$work/fragscope-demo32" eat 1000 --every 30ms
"$bin/fragscope-cli" record "${started[-1]}" "$jvm" "$demo_pid" -o "$work/all.fragscope" --every 200ms --for 8s \
    >/dev/null
open_window --theme dark "$work/all.fragscope"
xdotool key ctrl+y
point 1100 300
save_and_close system
