"""One file of a bag, read in the order of writing and as far as it is sound.

The readers of `rosbags` refuse a file that was never closed, pass over SQLite's write-ahead log,
and sort by log time, which shuffles a recording whose clock started again. So each format is read
with the next library down, and `rosbags` decodes the messages.
"""
