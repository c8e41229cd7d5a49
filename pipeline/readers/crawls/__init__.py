"""The formats of web crawls: WET, WARC, ARC and SequenceFiles."""
