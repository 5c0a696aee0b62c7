#!/bin/sh
# Double-click to start the dashboard. The first time, it installs what it needs. Arguments go to fda-core.
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

# On Linux a double click may open no window, and then nobody could answer the question below.
if [ $# = 0 ] && [ ! -t 0 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ]; then
  for terminal in "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "x-terminal-emulator -e" "xterm -e"; do
    command -v "${terminal% *}" >/dev/null && exec $terminal "$here/$(basename -- "$0")"
  done
fi

case $(uname) in
  Darwin) program="$HOME/Library/Application Support/fda-core/program" ;;
  *) program="${XDG_DATA_HOME:-$HOME/.local/share}/fda-core/program" ;;
esac
# uv keeps everything in that folder, and trusts the certificates of a company's network.
export UV_UNMANAGED_INSTALL="$program" UV_PYTHON_INSTALL_DIR="$program/python" UV_CACHE_DIR="$program/cache" UV_SYSTEM_CERTS=1
installer=https://astral.sh/uv/0.14.0/install.sh

fail() {
  printf '\n%s\nPress Enter to close.\n' "$1"
  read -r _
  exit 1
}
get_uv() {
  if command -v curl >/dev/null; then curl -LsSf "$installer"; else wget -nv -O- "$installer"; fi >"$program/install-uv.sh" &&
    sh "$program/install-uv.sh"
}
get_packages() {
  "$program/uv" pip install --directory "$here" --python "$program/env" --only-binary :all: -r requirements.txt -e . "$@"
}

[ -f "$here/requirements.txt" ] || fail "This file must stay in the FDA Core folder. Unpack the whole folder, and start it there."

if ! get_packages --offline >/dev/null 2>&1; then
  cat <<END
FDA Core needs to download and install:
  - uv, a program that installs Python, from astral.sh
  - Python 3.11, unless this computer has it
  - the Python packages that are listed in requirements.txt
They take about 1.2 GB, and need no administrator. To remove them, delete their folder:
  $program

END
  printf 'Install them? Type y and press Enter: '
  read -r answer
  case $answer in [yY] | [yY][eE][sS]) ;; *) fail "Nothing was installed." ;; esac
  mkdir -p "$program" &&
    { "$program/uv" --version 2>/dev/null || get_uv; } &&
    "$program/uv" venv --quiet --no-project --allow-existing --python 3.11 "$program/env" &&
    get_packages ||
    fail "The installation failed, for the reason above. Check the internet connection and the free space, and try again."
fi

[ $# = 0 ] || exec "$program/env/bin/fda-core" "$@"
echo "Starting the dashboard in your browser. Keep this window open while you work, and close it to stop."
"$program/env/bin/fda-core" || [ $? = 130 ] || fail "FDA Core stopped, for the reason above." # 130 is Ctrl+C
