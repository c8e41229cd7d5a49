"""A run as plain data. Luigi, Lithops, the Python interface and the cache's cleaning all read the same plan."""
