#!/usr/bin/env bash
# Installs silently, hovers a DLL of a 32-bit process in the installed window, and uninstalls. It leaves a picture of
# the window in build/packages/windows-check.png. Run it through with-wine.sh.
set -eEuo pipefail

packages=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/packages
installed="$WINEPREFIX/drive_c/Program Files/fragscope"
shortcut="$WINEPREFIX/drive_c/ProgramData/Microsoft/Windows/Start Menu/Programs/fragscope/fragscope.lnk"
picture=$packages/windows-check.png
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$WINEPREFIX/drive_c"

echo "== Installing"
wine "$packages"/fragscope-*-windows-x64.exe /S
[[ -e $shortcut && -e $installed/licences/qt6-base.txt ]]
wine reg query 'HKCR\fragscope.capture\shell\open\command' | grep fragscope.exe

echo "== Every DLL that is needed comes with the package or with Windows"
# Wine would also find those of MinGW.
find "$installed" \( -name '*.exe' -o -name '*.dll' \) -exec x86_64-w64-mingw32-objdump --private-headers {} + |
    sed -n 's/.*DLL Name: //p' | sort -u | while read -r library; do
    [[ -e $installed/$library || ! $library =~ ^(lib|zlib|Qt) ]]
done

echo "== Hovering a DLL of a 32-bit process"
coproc demo { exec wine "$installed/fragscope-demo32.exe" tour; }
demo_job=$!
read -r <&"${demo[0]}"
for step in 1 2 3 4; do
    echo "$step" >&"${demo[1]}"
    read -r <&"${demo[0]}"
done
wine "$installed/fragscope-cli.exe" summary fragscope-demo32 | grep '32-bit Windows'
wine "$installed/fragscope.exe" fragscope-demo32 --size 1490x860 --theme light &
window=$(timeout 60 xdotool search --sync --onlyvisible --name 'fragscope-demo32')
xdotool sleep 3 windowfocus --sync "$window" key ctrl+4 key ctrl+f type kernel32
xdotool key Return sleep 1 key ctrl+j sleep 1
xdotool mousemove --window "$window" 520 450 sleep 0.5 mousemove_relative 4 0 sleep 1
import -window root "$picture"
# Reads the tooltip off the screen: nothing else in that part of the window names a company.
convert "$picture" -crop 520x200+520+470 +repage -colorspace Gray -negate -resize 300% png:- |
    tesseract - - --psm 11 2>/dev/null | grep -i Microsoft
xdotool key ctrl+q sleep 1 key Tab space
input=${demo[1]}
exec {input}>&-
wait "$demo_job"
timeout 30 tail --pid=$! -f /dev/null

echo "== Tracing at both widths"
for program in fragscope-demo32 fragscope-demo; do
    wine "$installed/fragscope-cli.exe" trace -o trace.fragscope -- "C:\Program Files\fragscope\\$program.exe" \
        failed-request --every 1ms --exit
    wine "$installed/fragscope-cli.exe" events trace.fragscope | grep "4 KiB .*VirtualAlloc.*tryReservePageAt"
done

echo "== The portable zip"
cmake -E tar xf "$packages"/fragscope-*-windows-x64.zip
wine fragscope-*-windows-x64/fragscope.exe --screenshot picker.png | grep OpenGL

echo "== Uninstalling"
wine "$installed/Uninstall.exe" /S
# The uninstaller goes on in a copy of itself.
for _ in {1..60}; do
    [[ -e $installed || -e ${shortcut%/*} ]] || break
    sleep 1
done
sleep 2
[[ ! -e $installed && ! -e ${shortcut%/*} ]]
for key in 'HKCR\.fragscope' 'HKLM\Software\Wow6432Node\Microsoft\Windows\CurrentVersion\Uninstall\fragscope'; do
    [[ $(wine reg query "$key" 2>&1 || true) == *"Unable to find"* ]]
done

echo "The Windows packages work. See $picture"
