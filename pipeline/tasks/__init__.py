"""The stages that jobs share, in the order of the text: `text`, `chunk`, `count`, `merge` and `rank`."""
