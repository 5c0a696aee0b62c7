"""The questions at the end of each lesson, in a module for each lesson and a list for each of its experiments."""
