"""The experiments behind the lessons. Each result holds its numbers, and a `takeaway` that is worded from them.

Results are remembered and shared between visitors: read their arrays, and do not change them.
"""
