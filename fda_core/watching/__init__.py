"""A watched folder: each new file is predicted, and its rows are appended to one CSV file."""
