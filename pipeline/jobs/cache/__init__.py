"""See the size of the cache, and remove what no kept run needs."""
