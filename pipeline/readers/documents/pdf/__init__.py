"""From the placed letters of a PDF to its paragraphs: lines, then running headers, then blocks in reading order."""
