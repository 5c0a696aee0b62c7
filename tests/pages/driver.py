"""AppTest renders nothing for a file that holds an `st.App`, so this calls the app's `main` instead."""

import runpy
from pathlib import Path

main = runpy.run_path(str(Path(__file__).parents[2] / "app.py"))["main"]
main.__globals__["warm_up"] = lambda: None  # a test compiles only what it uses
main()
