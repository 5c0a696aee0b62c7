"""Plotly figures from results. Nothing here needs Streamlit, so screens and reports share them."""
