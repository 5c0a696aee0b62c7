"""What the screens share. Only this package, `pages/` and `app.py` import Streamlit."""
