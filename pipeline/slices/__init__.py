"""Choose pages by their address, text or fields, and rows by their figures."""
