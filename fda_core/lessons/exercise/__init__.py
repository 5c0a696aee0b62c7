"""The exercise: simulated data for each student, its questions, the report to hand in, and the key."""
